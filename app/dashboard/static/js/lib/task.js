// A place on the page for work that takes time: first its progress, then its result or its error.

import { newestOnly } from "./api.js";
import { action, button } from "./controls.js";
import { fill, h } from "./dom.js";
import { cancel } from "./jobs.js";
import { failure, loading } from "./widgets.js";
import { duration, titled } from "./words.js";

export const cancelButton = (job) =>
  button(
    "Cancel",
    action(() => cancel(job)),
    { "data-key": job.id },
  );

function doing({ isAway, status, stage, seconds_left: left }) {
  if (isAway)
    return "The server cannot be reached just now. The job carries on, and this page will keep trying.";
  if (status === "queued") return "Waiting for a worker";
  return (
    titled(stage ?? "working") + (left > 0 ? ` · about ${duration(Math.ceil(left))} left` : "")
  );
}

/** An `onJob` that shows progress. It draws once, so that Cancel stays under the pointer. */
export function progressIn(element) {
  const [bar, text] = [h("progress", { "aria-label": "Progress" }), h("span")];
  return (job) => {
    if (!element.contains(bar))
      fill(element, h("div.progress", null, bar, text, cancelButton(job)));
    bar.value = job.progress;
    fill(text, doing(job));
  };
}

/**
 * `run(work)` shows what `work({signal, onJob})` returns, unless a later run has begun.
 * After a failure, Try again calls `again`. For a form, that submits it as it then stands.
 */
export function task(lifetime, ...initial) {
  const element = h("div.stack", null, initial);
  const nextSignal = newestOnly(lifetime);
  element.run = async (work, again = () => element.run(work)) => {
    const signal = nextSignal();
    fill(element, loading("Working…"));
    const result = await work({ signal, onJob: progressIn(element) }).catch((error) =>
      failure(error, button("Try again", again)),
    );
    if (!signal.aborted) fill(element, result);
  };
  return element;
}
