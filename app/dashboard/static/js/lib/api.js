// Calls to the public API.

const KEY = "whatif.key";

export class Problem extends Error {
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

export const storedKey = () => sessionStorage.getItem(KEY) ?? localStorage.getItem(KEY);

export function storeKey(key, lasting) {
  for (const storage of [sessionStorage, localStorage]) storage.removeItem(KEY);
  if (key) (lasting ? localStorage : sessionStorage).setItem(KEY, key);
}

/** `wait` is how many seconds the server may hold its reply for a job. */
export async function call(method, path, { body, wait, signal, key = storedKey() } = {}) {
  const headers = {};
  if (key) headers.Authorization = `Bearer ${key}`;
  if (wait !== undefined) headers.Prefer = `wait=${wait}`;
  if (body && !(body instanceof FormData)) {
    headers["Content-Type"] = "application/json";
    body = JSON.stringify(body);
  }
  const response = await fetch(`v1/${path}`, { method, headers, body, signal }).catch(() => {
    signal?.throwIfAborted();
    throw new Problem("The server is not answering. Check that it is running, and try again.");
  });
  if (response.ok) return response;
  // A proxy's error page is not JSON.
  const problem = await response.json().catch(() => ({}));
  throw new Problem(problem.detail ?? `The server answered ${response.status}.`, response.status);
}

export const send = async (method, path, options) => (await call(method, path, options)).json();

export const get = (path, signal) => send("GET", path, { signal });

/** Without the parameters that have no value. */
export const query = (parameters) =>
  new URLSearchParams(Object.entries(parameters).filter(([, value]) => value));

export const isActive = (job) => job.status === "queued" || job.status === "running";

/** The job once it has succeeded. `onJob` sees every state on the way. */
export async function follow(job, { signal, onJob } = {}) {
  while (isActive(job)) {
    onJob?.(job);
    job = await send("GET", `jobs/${job.id}`, { wait: 0.7, signal });
  }
  if (job.status !== "succeeded") throw new Problem(job.error?.detail ?? "The job was cancelled.");
  return job;
}

/** The answer to a question, whether it comes at once or by way of a job. */
export async function ask(path, body, { signal, onJob } = {}) {
  const response = await call("POST", path, { body, wait: 1, signal });
  const reply = await response.json();
  return response.status === 202 ? (await follow(reply, { signal, onJob })).result : reply;
}

/** A file that the server may have to compute first. */
export async function file(path, signal) {
  let response = await call("GET", path, { signal });
  if (response.status === 202) {
    await follow(await response.json(), { signal });
    response = await call("GET", path, { signal });
  }
  return response.blob();
}

/** Each call gives a fresh signal and aborts the one before, so that only the newest reply counts. */
export function newestOnly(lifetime) {
  let controller;
  return () => {
    controller?.abort();
    controller = new AbortController();
    return AbortSignal.any([controller.signal, lifetime]);
  };
}
