// Calls that the server answers by way of a job.

import { call, parsed, Problem, send } from "./api.js";

/** Often enough for a progress bar to look alive. */
const POLL_SECONDS = 0.7;

export const isActive = (job) => job.status === "queued" || job.status === "running";

export const cancel = (job) => send("DELETE", `jobs/${job.id}`);

/** The job goes on while the network, a proxy or the server is away. */
const isOutage = ({ status }) => !status || status > 500;

/** The job once it has succeeded. `onJob` sees every state, with `isAway` during an outage. */
export async function follow(job, { signal, onJob } = {}) {
  while (isActive(job)) {
    onJob?.(job);
    try {
      job = await send("GET", `jobs/${job.id}`, { wait: POLL_SECONDS, signal });
    } catch (error) {
      if (signal?.aborted || !isOutage(error)) throw error;
      job = { ...job, isAway: true };
      await new Promise((resume) => setTimeout(resume, 1000 * POLL_SECONDS));
    }
  }
  if (job.status === "succeeded") return job;
  throw new Problem(job.error?.detail ?? "The job was cancelled.", { hasEnded: true });
}

/** The answer to a question that is usually quick. */
export async function ask(path, body, options = {}) {
  const { status, blob } = await call("POST", path, { body, wait: 1, signal: options.signal });
  const reply = await parsed(blob);
  return status === 202 ? (await follow(reply, options)).result : reply;
}

/** Identical questions share a job, so a new one waits until the abandoned one is cancelled. */
let abandoned = Promise.resolve();

/** The finished job of a long question. If `signal` aborts first, the job is cancelled. */
export async function commission(path, body, options) {
  await abandoned;
  options.signal.throwIfAborted();
  // This call is never aborted, since only its reply names the job.
  const started = call("POST", path, { body, wait: 0 }).then(async ({ status, blob }) =>
    status === 202 ? parsed(blob) : { status: "succeeded", result: await parsed(blob) },
  );
  const abandon = () => {
    abandoned = started.then((job) => isActive(job) && cancel(job)).catch(() => {});
  };
  options.signal.addEventListener("abort", abandon);
  try {
    return await follow(await started, options);
  } finally {
    options.signal.removeEventListener("abort", abandon);
  }
}

/** A file that the server may have to compute first. */
export async function file(path, options = {}) {
  const fetched = () => call(options.body ? "POST" : "GET", path, options);
  const { status, blob } = await fetched();
  if (status !== 202) return blob;
  await follow(await parsed(blob), options);
  return (await fetched()).blob;
}
