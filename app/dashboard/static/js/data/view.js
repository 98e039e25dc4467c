// Stored datasets, uploading more, and what was found in them.

import { loadCatalog, versionOf } from "../catalog.js";
import { deleteButton } from "../deletion.js";
import { button } from "../lib/controls.js";
import { moment } from "../lib/days.js";
import { fill, h } from "../lib/dom.js";
import { task } from "../lib/task.js";
import { card, heading, hint, notice, placeholder, table } from "../lib/widgets.js";
import { isOperator, state } from "../state.js";
import { observations } from "../world.js";
import { findings, periodOf } from "./findings.js";
import { uploadForm } from "./upload.js";

export function dataView(lifetime) {
  const [versions, detail] = [h("div"), task(lifetime)];
  const upload = isOperator() && uploadForm(lifetime, onStored);

  const inspect = (version) =>
    detail.run(async ({ signal }) => [
      version.unchanged && notice(`These files change nothing, so ${version.dataset} stands.`),
      findings(version, await observations(version, signal)),
    ]);

  async function onStored(version) {
    await loadCatalog(lifetime);
    fill(versions, stored(inspect));
    await inspect(version);
    detail.scrollIntoView({ block: "nearest" });
  }

  fill(versions, stored(inspect));
  if (state.datasets.length) inspect(versionOf(state.world?.question.dataset) ?? state.datasets[0]);
  return h(
    "div.stack",
    null,
    heading("Data", "Every upload becomes a numbered version that never changes."),
    h(
      "div.columns.wide-right",
      null,
      card("Upload", null, upload.element ?? hint("Uploading needs an operator's key.")),
      h("div.stack.data", null, upload.preview, detail, versions),
    ),
  );
}

function stored(onChoose) {
  if (!state.datasets.length)
    return placeholder(h("h2", null, "No data yet"), "Upload observations and policies to begin.");
  const row = (version) => [
    button(version.dataset, () => onChoose(version), { class: "link" }),
    periodOf(version),
    version.region_count.toLocaleString("en"),
    moment(version.created),
    deleteButton("datasets", version.dataset),
  ];
  const headers = ["Dataset", "Period", "Regions", "Stored", ""];
  return card(
    "Stored versions",
    null,
    h("div.scrolls", null, table(headers, state.datasets.map(row))),
  );
}
