// A sweep of shifts: asking it, and its curve.

import { open } from "../address.js";
import { outcomeTools, verdict } from "../inquiry.js";
import { get, Problem } from "../lib/api.js";
import { axisTitle, banded, chart, COLOUR } from "../lib/chart.js";
import { action, button } from "../lib/controls.js";
import { h } from "../lib/dom.js";
import { badge } from "../lib/grades.js";
import { bandOf } from "../lib/intervals.js";
import { ask, commission, file } from "../lib/jobs.js";
import { bearingOn, card, hint, save, table } from "../lib/widgets.js";
import { signed, spaced, titled } from "../lib/words.js";
import { focusOn, state } from "../state.js";
import { preview, windowOf } from "../world.js";

/** Past the first stride, so many points each way draw a smooth curve. */
const FAR_POINTS = 12;

/** In steps: each one up to a stride, which is a week of days, and then whole strides. */
function shifts(reach, { stride }) {
  const far = stride * Math.ceil(reach / stride / FAR_POINTS);
  const sizes = [
    ...Array.from({ length: stride + 1 }, (_, i) => i),
    ...Array.from({ length: FAR_POINTS }, (_, i) => (i + 1) * far),
    reach,
  ].filter((size) => size <= reach);
  return [...new Set(sizes.flatMap((size) => [size, -size]))].sort((a, b) => a - b);
}

export async function sweep({ edit, reach, ...question }, how) {
  const { grid, isEpidemic } = state.world;
  const days = shifts(reach, grid).map(grid.daysIn);
  // Outside epidemics an effect stays where the edit is, and would be lost among all regions.
  const over = isEpidemic ? undefined : (edit.regions ?? undefined);
  const shifted = (by, window) => ({
    ...question,
    over,
    ...window,
    edits: [{ ...edit, days: by }],
  });
  const furthest = [days[0], days.at(-1)];
  // Every point needs the same window, which must hold the earliest change and the latest.
  const window = windowOf(
    await Promise.all(furthest.map((by) => preview(shifted(by), how.signal))),
  );
  const ends = await Promise.all(furthest.map((by) => ask("scenarios", shifted(by, window), how)));
  const job = await commission("batches", { base: shifted(0, window), sweep: { days } }, how);
  const rows = await get(`batches/${job.id}/results?format=json`, how.signal);
  const failed = rows.find((row) => row.error);
  if (failed) throw new Problem(failed.error);
  return { batch: job.id, rows, ends, scenarioAt: (by) => shifted(by, window) };
}

export function curve({ batch, rows: all, ends, scenarioAt }, { edit }) {
  const { outcome, world } = state;
  const { grid } = world;
  const rows = all.filter((row) => row.outcome === outcome);
  const steps = rows.map((row) => grid.stepsIn(row.days));
  const openAt = (days) => open("ask", scenarioAt(days), focusOn(edit.regions));
  const [color, mode] = [COLOUR.scenario, "lines+markers"];
  const plot = chart(`Effect against ${grid.step}s shifted`, 26).draw(
    banded("Effect", steps, bandOf(rows, "effect"), { color }, signed, { mode }),
    {
      hovermode: "x",
      xaxis: { title: axisTitle(`← Earlier · ${grid.step}s shifted · later →`) },
      yaxis: { title: axisTitle(`Effect on ${spaced(outcome)}`) },
    },
  );
  plot.onpoint = ({ x }) => openAt(grid.daysIn(x));
  const line = (row, i) =>
    row.days !== 0 && [
      titled(grid.shifted(steps[i])),
      [
        row.sentence,
        row.cautions &&
          h("details", null, h("summary", null, badge(row.grade), " Cautions"), row.cautions),
      ],
      button("Open", () => openAt(row.days)),
    ];
  const download = action(async () => save(await file(`batches/${batch}/results`), "timing.csv"));
  const [earliest, latest] = [steps[0], steps.at(-1)].map(grid.shifted);
  const [{ question }] = ends;
  return [
    outcomeTools(button("Download (CSV)", download)),
    h(
      "div.columns.wide-left",
      null,
      verdict(
        `The first point: ${question.text}`,
        `${titled(edit.policy ?? "every policy")}, from ${earliest} to ${latest}`,
        cautionsAtEnds(ends, [earliest, latest]),
        plot,
        hint(
          `Figures are for ${question.over}, from ${question.period}. `,
          "The band is the 90% interval. Click a point to open it in the editor.",
        ),
      ),
      card(
        "Every point",
        null,
        h("div.scrolls.tall", null, table(["Start", "Effect", ""], rows.map(line).filter(Boolean))),
      ),
    ),
  ];
}

/** What holds at both ends of the curve, and then what holds at one, under that end's label. */
function cautionsAtEnds(ends, labels) {
  const texts = ends.map((end) => bearingOn(end.cautions, state.outcome).map(({ text }) => text));
  const common = texts[0].filter((text) => texts[1].includes(text));
  const own = texts.flatMap((list, i) =>
    list.filter((text) => !common.includes(text)).map((text) => `At ${labels[i]}: ${text}`),
  );
  return [...common, ...own].map((text) => ({ text }));
}
