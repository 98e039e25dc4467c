// Calls to the public API.

const KEY = "whatif.key";

/** A refusal, with the fields of the server's problem. Without `status`, no reply came. */
export class Problem extends Error {
  constructor(message, fields) {
    super(message);
    Object.assign(this, fields);
  }
}

export const storedKey = () => sessionStorage.getItem(KEY) ?? localStorage.getItem(KEY);

export function storeKey(key, lasting) {
  for (const storage of [sessionStorage, localStorage]) storage.removeItem(KEY);
  if (key) (lasting ? localStorage : sessionStorage).setItem(KEY, key);
}

/**
 * The whole reply, as a `blob` with its `status`. `wait` is how many seconds the server may hold
 * it for a job. Calls with the same `ticket` start one job between them.
 */
export async function call(method, path, { body, wait, ticket, signal, key = storedKey() } = {}) {
  const headers = {};
  if (key) headers.Authorization = `Bearer ${key}`;
  if (wait !== undefined) headers.Prefer = `wait=${wait}`;
  if (ticket) headers["Idempotency-Key"] = ticket;
  if (body && !(body instanceof FormData)) {
    headers["Content-Type"] = "application/json";
    body = JSON.stringify(body);
  }
  const unanswered = () => {
    signal?.throwIfAborted();
    throw new Problem("The server is not answering. Check that it is running, and try again.");
  };
  const response = await fetch(`v1/${path}`, { method, headers, body, signal }).catch(unanswered);
  const { ok, status } = response;
  if (ok) return { status, blob: await response.blob().catch(unanswered) };
  // A proxy's error page is not JSON.
  const problem = await response.json().catch(() => ({}));
  throw new Problem(problem.detail ?? `The server answered ${status}.`, { ...problem, status });
}

export const parsed = async (blob) => JSON.parse(await blob.text());

export const send = async (method, path, options) =>
  parsed((await call(method, path, options)).blob);

export const get = (path, signal) => send("GET", path, { signal });

/** Without the parameters that have no value. A list repeats its parameter. */
export const query = (parameters) =>
  new URLSearchParams(
    Object.entries(parameters).flatMap(([name, values]) =>
      [values]
        .flat()
        .filter(Boolean)
        .map((value) => [name, value]),
    ),
  );

/** Each call gives a fresh signal and aborts the one before, so that only the newest reply counts. */
export function newestOnly(lifetime) {
  let controller;
  return () => {
    controller?.abort();
    controller = new AbortController();
    return AbortSignal.any([controller.signal, lifetime]);
  };
}
