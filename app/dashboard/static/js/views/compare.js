// Up to four scenarios, side by side on one window.

import { chanceOfDecrease } from "../ask/headline.js";
import { addToComparison, comparable, LETTERS } from "../comparison.js";
import { ask } from "../lib/api.js";
import { axisTitle, banded, chart, rowAxis, SERIES, whiskers } from "../lib/chart.js";
import { button } from "../lib/controls.js";
import { period, shortDate } from "../lib/days.js";
import { h } from "../lib/dom.js";
import { weakest } from "../lib/grades.js";
import { task } from "../lib/task.js";
import {
  card,
  estimate,
  failure,
  heading,
  hint,
  placeholder,
  reasons,
  table,
  toast,
} from "../lib/widgets.js";
import { describe, percent, signed, spaced } from "../lib/words.js";
import { outcomePicker } from "../pickers.js";
import { events, open, state, update } from "../state.js";

export function compareView(lifetime) {
  const output = task(lifetime);
  const run = () => output.run(compare);
  events.addEventListener("change", run, { signal: lifetime });
  run();
  const add = button("Add the current scenario", () => toast(addToComparison()));
  return h(
    "div.stack",
    null,
    heading("Compare scenarios", "Up to four, each against its baseline, on one window."),
    h("div.toolbar", null, outcomePicker(), add),
    output,
  );
}

async function compare({ signal }) {
  const requests = comparable();
  if (!requests.length) {
    const text =
      "Make a scenario under Ask and choose “Add to comparison”. Then change it, and add it again.";
    return placeholder(h("h2", null, "Nothing to compare yet"), h("p", null, text));
  }
  const askAll = (window) =>
    Promise.all(requests.map((each) => ask("scenarios", { ...each, ...window }, { signal })));
  try {
    const own = await askAll();
    const start = own.map((answer) => answer.start).sort()[0];
    const end = own
      .map((answer) => answer.end)
      .sort()
      .at(-1);
    return comparison(requests, await askAll({ start, end }));
  } catch (error) {
    return failure(
      error,
      button("Empty the comparison", () => update({ compared: [] })),
    );
  }
}

function comparison(requests, answers) {
  const { outcome, world } = state;
  const lacking = answers.find((answer) => !answer.summary[outcome]);
  if (lacking) throw new Error(`${lacking.model} does not predict ${spaced(outcome)}.`);
  const effects = answers.map((answer) => answer.summary[outcome].effect);
  const rows = answers.map((answer, i) => {
    const { effect, relative_effect } = answer.summary[outcome];
    const edits = answer.request.edits.map((edit) => h("div", null, describe(edit, world.nameOf)));
    const drop = () => update({ compared: requests.toSpliced(i, 1) });
    return [
      h("span.letter", { style: { background: SERIES[i].color } }, LETTERS[i]),
      [
        edits.length ? edits.slice(0, 4) : "No edits",
        hint(
          edits.length > 4 && `And ${edits.length - 4} more · `,
          `${answer.model}, data to ${shortDate(answer.as_of)}`,
        ),
      ],
      estimate(effect),
      relative_effect && estimate(relative_effect, percent),
      chanceOfDecrease(answer),
      weakest(answer.evidence),
      h(
        "div.row.actions",
        null,
        button("Open", () => open("ask", requests[i])),
        button("Remove", drop),
      ),
    ];
  });
  const cumulative = answers.flatMap(({ series: { [outcome]: series } }, i) =>
    banded(LETTERS[i], series.date, series.cumulative_effect, { ...SERIES[i], width: 2.5 }, signed),
  );
  const totals = effects.map((effect, i) => ({
    x: [effect.median],
    y: [i],
    error_x: whiskers([effect], SERIES[i].color),
    marker: { color: SERIES[i].color, size: 12 },
    hoverinfo: "skip",
  }));
  const height = 20;
  const things = spaced(outcome);
  const headers = [
    "",
    "Edits",
    `Effect on ${things} (90%)`,
    "Change",
    "Chance it is lower",
    "Evidence",
    "",
  ];
  return [
    card(
      `Totals over all regions, ${period(answers[0].start, answers[0].end)}`,
      null,
      table(headers, rows),
      reasons([
        "This window holds them all, so a total can differ from the one under Ask.",
        "Each interval is against the baseline. None is for the gap between two scenarios.",
        ...new Set(answers.flatMap((answer) => answer.notes.map((note) => note.text))),
      ]),
    ),
    h(
      "div.columns",
      null,
      card(
        `Cumulative effect on ${things}`,
        hint("Bands are 90% intervals"),
        chart("Cumulative effect of each scenario", height).draw(cumulative, {
          showlegend: true,
          hovermode: "x unified",
          xaxis: { type: "date" },
        }),
      ),
      card(
        "Total effect",
        null,
        chart("Total effect of each scenario", height).draw(totals, {
          xaxis: {
            rangemode: "tozero",
            title: axisTitle(`Effect on ${things}, with its 90% interval`),
          },
          yaxis: rowAxis([...LETTERS.slice(0, answers.length)]),
        }),
      ),
    ),
  ];
}
