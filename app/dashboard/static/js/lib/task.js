// A place on the page for work that takes time: first its progress, then its result or its error.

import { newestOnly, send } from "./api.js";
import { fill, h } from "./dom.js";
import { action, button, failure, loading } from "./widgets.js";
import { titled } from "./words.js";

export const cancelButton = (job) =>
  button(
    "Cancel",
    action(() => send("DELETE", `jobs/${job.id}`)),
    { "data-key": job.id },
  );

/** The element is made once, so that Cancel stays under the pointer while the job advances. */
export function progress(job) {
  const bar = h("progress", { "aria-label": "Progress" });
  const text = h("span");
  const element = h("div.progress", null, bar, text, cancelButton(job));
  element.show = ({ status, stage, progress, seconds_left: left }) => {
    bar.value = progress;
    const doing = status === "queued" ? "Waiting for a worker" : titled(stage ?? "working");
    const time = left > 90 ? `${Math.round(left / 60)} min` : `${Math.ceil(left)} s`;
    fill(text, doing, left > 0 && ` · about ${time} left`);
  };
  return element;
}

/** `run(work)` shows what `work({signal, onJob})` returns, unless a later run has begun. */
export function task(lifetime, ...initial) {
  const element = h("div.stack", null, initial);
  const nextSignal = newestOnly(lifetime);
  element.run = async (work) => {
    const signal = nextSignal();
    let shown;
    const onJob = (job) => {
      if (!shown) fill(element, (shown = progress(job)));
      shown.show(job);
    };
    fill(element, loading("Working…"));
    const result = await work({ signal, onJob }).catch((error) =>
      failure(
        error,
        button("Try again", () => element.run(work)),
      ),
    );
    if (!signal.aborted) fill(element, result);
  };
  return element;
}
