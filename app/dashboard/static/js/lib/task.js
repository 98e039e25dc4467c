// A place on the page for work that takes time: first its progress, then its result or its error.

import { newestOnly, send } from "./api.js";
import { action, button } from "./controls.js";
import { fill, h } from "./dom.js";
import { failure, loading } from "./widgets.js";
import { duration, titled } from "./words.js";

export const cancelButton = (job) =>
  button(
    "Cancel",
    action(() => send("DELETE", `jobs/${job.id}`)),
    { "data-key": job.id },
  );

/** An `onJob` that shows progress. It draws once, so that Cancel stays under the pointer. */
export function progressIn(element) {
  const [bar, text] = [h("progress", { "aria-label": "Progress" }), h("span")];
  return (job) => {
    const { status, stage, progress, seconds_left: left } = job;
    if (!element.contains(bar))
      fill(element, h("div.progress", null, bar, text, cancelButton(job)));
    bar.value = progress;
    const doing = status === "queued" ? "Waiting for a worker" : titled(stage ?? "working");
    fill(text, doing, left > 0 && ` · about ${duration(Math.ceil(left))} left`);
  };
}

/** `run(work)` shows what `work({signal, onJob})` returns, unless a later run has begun. */
export function task(lifetime, ...initial) {
  const element = h("div.stack", null, initial);
  const nextSignal = newestOnly(lifetime);
  element.run = async (work) => {
    const signal = nextSignal();
    fill(element, loading("Working…"));
    const result = await work({ signal, onJob: progressIn(element) }).catch((error) =>
      failure(
        error,
        button("Try again", () => element.run(work)),
      ),
    );
    if (!signal.aborted) fill(element, result);
  };
  return element;
}
