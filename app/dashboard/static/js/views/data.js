// Stored datasets, uploading more, and what was found in them.

import { get, query, send } from "../lib/api.js";
import { chart, COLOUR } from "../lib/chart.js";
import { button, named, select } from "../lib/controls.js";
import { moment, newestFirst, period } from "../lib/days.js";
import { fill, h } from "../lib/dom.js";
import { task } from "../lib/task.js";
import { card, facts, heading, hint, placeholder, table } from "../lib/widgets.js";
import { listed, spaced, titled } from "../lib/words.js";
import { isOperator, state } from "../state.js";
import { observations } from "../world.js";
import { uploadForm } from "./upload.js";

export function dataView(lifetime) {
  const [versions, detail] = [h("div"), task(lifetime)];
  const inspect = (version) => detail.run(({ signal }) => findings(version, signal));
  const drawVersions = () => fill(versions, stored(inspect));

  function upload(path, body) {
    const done = detail.run(async ({ signal }) => {
      const found = await send("POST", path, { body });
      if (found.dataset) {
        state.datasets = newestFirst(await get("datasets", signal));
        drawVersions();
      }
      return findings(found, signal);
    });
    detail.scrollIntoView({ block: "nearest" });
    return done;
  }

  drawVersions();
  if (state.datasets.length)
    inspect(
      state.datasets.find(({ dataset }) => dataset === state.world?.question.dataset) ??
        state.datasets[0],
    );
  return h(
    "div.stack",
    null,
    heading("Data", "Every upload becomes a numbered version that never changes."),
    h(
      "div.columns.wide-right",
      null,
      card(
        "Upload",
        null,
        isOperator() ? uploadForm(upload) : hint("Uploading needs an operator's key."),
      ),
      h("div.stack", null, detail, versions),
    ),
  );
}

function stored(onChoose) {
  if (!state.datasets.length)
    return placeholder(h("h2", null, "No data yet"), "Upload observations and policies to begin.");
  const row = (version) => [
    button(version.dataset, () => onChoose(version), { class: "link" }),
    period(version.first, version.last),
    version.region_count.toLocaleString("en"),
    moment(version.created),
  ];
  const headers = ["Dataset", "Period", "Regions", "Stored"];
  return card(
    "Stored versions",
    null,
    h("div.scrolls", null, table(headers, state.datasets.map(row))),
  );
}

/** Of a stored version, or of files that were only checked. */
async function findings(found, signal) {
  const { dataset, notes } = found;
  const observed = dataset && (await observations({ dataset }, signal));
  const train =
    dataset &&
    isOperator() &&
    h("a.button.primary", { href: `#models?${query({ train: dataset })}` }, "Train on it");
  const note = ({ kind, message }) =>
    h("li", null, h("strong", null, `${titled(kind)}. `), message);
  return card(
    dataset ? `Found in ${dataset}` : "Found in these files, which were not stored",
    train,
    facts([
      ["Period", period(found.first, found.last)],
      ["Step", titled(found.step)],
      found.system_count > 0 && ["Systems", found.system_count.toLocaleString("en")],
      ["Regions", found.region_count.toLocaleString("en")],
      ["Policies", String(found.policies.length)],
    ]),
    hint(
      `Columns: ${spaced(listed(found.columns, 20))}. Policies: ${spaced(listed(found.policies, 60)) || "none"}.`,
    ),
    observed && totals(found, observed),
    h("h3", null, "Notes"),
    notes.length
      ? h("ul.reasons", null, notes.map(note))
      : hint("Nothing in the files needs your attention."),
  );
}

function totals({ columns, system_count: systems }, { date, values }) {
  const plot = chart("Observed totals", 12);
  const draw = (column) =>
    plot.draw(
      [{ x: date, y: values[column], mode: "lines", line: { color: COLOUR.baseline, width: 1.5 } }],
      {
        xaxis: { type: "date" },
        yaxis: { rangemode: "tozero" },
      },
    );
  const choice = select("column", named(columns), columns[0], {
    "aria-label": "Column",
    onchange: () => draw(choice.value),
  });
  const title = h(
    "h3",
    null,
    systems ? "Summed over the first system's regions" : "Summed over regions",
  );
  return [h("header", null, title, choice), draw(columns[0])];
}
