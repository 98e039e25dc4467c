// What was found in a stored version, or in files that were only checked.

import { query } from "../lib/api.js";
import { chart, COLOUR, dateAxis } from "../lib/chart.js";
import { named, select } from "../lib/controls.js";
import { h } from "../lib/dom.js";
import { timeGrid } from "../lib/grid.js";
import { card, facts, hint } from "../lib/widgets.js";
import { listed, spaced, titled } from "../lib/words.js";
import { isOperator } from "../state.js";
import { inFormWords } from "./options.js";

export const periodOf = (found) => timeGrid(found).period(found.first, found.last);

/** Only a stored version has what was `observed`. */
export function findings(found, observed) {
  const { dataset, notes, kinds } = found;
  const withKind = (column) => `${spaced(column)} (${kinds[column] ?? "kind not known"})`;
  const train =
    dataset &&
    isOperator() &&
    h("a.button.primary", { href: `#models?${query({ train: dataset })}` }, "Train on it");
  const note = ({ message }) => h("li", null, inFormWords(message));
  return card(
    dataset ? `Found in ${dataset}` : "Found in these files, which were not stored",
    train,
    facts([
      ["Period", periodOf(found)],
      ["Step", titled(found.step)],
      found.system_count > 0 && ["Systems", found.system_count.toLocaleString("en")],
      ["Regions", found.region_count.toLocaleString("en")],
      ["Policies", String(found.policies.length)],
    ]),
    hint(
      `Columns: ${listed(found.columns.map(withKind), 20)}. Policies: ${spaced(listed(found.policies, 60)) || "none"}.`,
    ),
    observed && totals(found, observed),
    h("h3", null, "Notes"),
    notes.length
      ? h("ul.reasons", null, notes.map(note))
      : hint("Nothing in the files needs your attention."),
  );
}

function totals(found, { date, values }) {
  const [{ columns, system_count: systems }, grid] = [found, timeGrid(found)];
  const plot = chart("Observed totals", 12);
  const draw = (column) =>
    plot.draw(
      [
        {
          x: date.map(grid.plotted),
          y: values[column],
          mode: "lines",
          line: { color: COLOUR.baseline, width: 1.5 },
        },
      ],
      {
        xaxis: dateAxis(grid),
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
    systems ? "The first system's regions together" : "All regions together",
  );
  return [h("header", null, title, choice), draw(columns[0])];
}
