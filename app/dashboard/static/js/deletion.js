// Deleting a dataset or a model, after seeing what rests on it.

import { query, send } from "./lib/api.js";
import { button, checkbox, form } from "./lib/controls.js";
import { fill, h } from "./lib/dom.js";
import { dialog, facts, failure, hint, loading, reasons, toast } from "./lib/widgets.js";
import { bareName } from "./lib/words.js";
import { events, isOperator } from "./state.js";

/** `collection` is `datasets` or `models`, and `version` one of its versions. */
export const deleteButton = (collection, version) =>
  isOperator() &&
  button("Delete", () => deletion(collection, version), { "aria-label": `Delete ${version}` });

function deletion(collection, version) {
  const remove = (ref, options) =>
    send("DELETE", `${collection}/${encodeURIComponent(ref)}?${query(options)}`);
  const every = checkbox(`Every version of ${bareName(version)}`, { onchange: look });
  const chosen = () => (every.control.checked ? bareName(version) : version);
  const body = h("div");
  const element = dialog(`Delete ${version}`, every, body);

  async function look() {
    const ref = chosen();
    fill(body, loading());
    const view = await remove(ref, { dry_run: true }).then(
      (found) => confirming(ref, found),
      failure,
    );
    if (ref === chosen()) fill(body, view);
  }

  function confirming(ref, { datasets, models, answers, jobs, notes }) {
    async function confirm() {
      await remove(ref, { cascade: collection === "datasets" && models.length > 0 });
      element.close();
      toast(`${ref} is deleted.`);
      events.dispatchEvent(new Event("catalog"));
    }
    const cancel = button("Keep it", () => element.close());
    return form(
      "stack",
      confirm,
      hint("All of this will be deleted, and cannot be brought back."),
      facts([
        datasets.length > 0 && ["Datasets", datasets.join(", ")],
        ["Models", models.join(", ") || "None"],
        ["Answers", answers.toLocaleString("en")],
        ["Jobs", jobs.toLocaleString("en")],
      ]),
      reasons(notes),
      h("div.row", null, h("button.danger", null, "Delete for good"), cancel),
    );
  }
  look();
}
