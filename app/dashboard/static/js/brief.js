// The brief of an answer or a comparison, to read, save or print.

import { query } from "./lib/api.js";
import { action, button } from "./lib/controls.js";
import { h } from "./lib/dom.js";
import { file } from "./lib/jobs.js";
import { dialog, save } from "./lib/widgets.js";
import { state } from "./state.js";

/** `current()` gives the `id` under `path`, and any options of its brief. */
export const briefButton = (path, current) =>
  button(
    "Brief",
    action(() => showBrief(path, current())),
    { class: "primary" },
  );

async function showBrief(path, { id, ...options }) {
  const page = await file(`${path}/${id}/brief?${query({ outcome: state.outcome, ...options })}`);
  const sandbox = "allow-same-origin allow-modals";
  const frame = h("iframe", { title: "Brief", sandbox, srcdoc: await page.text() });
  const actions = h(
    "div.row",
    null,
    button("Save as HTML", () => save(page, `brief-${id.slice(0, 8)}.html`), { class: "primary" }),
    button("Print", () => frame.contentWindow.print()),
  );
  dialog("Brief", actions, frame).classList.add("brief");
}
