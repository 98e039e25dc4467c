// A sweep of shifts or of thresholds: asking it, and its curve.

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
import { figure, signed, spaced, titled } from "../lib/words.js";
import { THRESHOLDS, thresholdUnits } from "../rules.js";
import { focusOn, state } from "../state.js";
import { preview, windowOf } from "../world.js";

/** Past the first stride, so many points each way draw a smooth curve. */
const FAR_POINTS = 12;
/** Between the thresholds that are tried. Ten keep round ends round. */
const INTERVALS = 10;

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

/**
 * What a question varies: the edit's field `name` and its `values`. A value is plotted `at` a number,
 * and has a `label`. Only a threshold has `units`.
 */
function axisOf({ vary, range, reach }) {
  const { grid } = state.world;
  if (!range)
    return {
      name: "days",
      values: shifts(reach, grid).map(grid.daysIn),
      at: grid.stepsIn,
      label: (days) => grid.shifted(grid.stepsIn(days)),
      what: `${grid.step}s shifted`,
      title: `← Earlier · ${grid.step}s shifted · later →`,
      header: "Start",
    };
  const [low, high] = range.toSorted((a, b) => a - b);
  const between = (_, i) => Number((low + ((high - low) * i) / INTERVALS).toPrecision(12));
  return {
    name: vary,
    values: [...new Set(Array.from({ length: INTERVALS + 1 }, between))],
    at: (value) => value,
    label: (value) => `threshold ${figure(value, 12)}`,
    what: "the threshold",
    title: `Threshold: ${THRESHOLDS[vary].toLowerCase()}`,
    header: THRESHOLDS[vary],
    units: thresholdUnits(),
  };
}

export async function sweep({ edit, vary, range, reach, ...question }, how) {
  const { name, values } = axisOf({ vary, range, reach });
  // Outside epidemics an effect stays where the edit is, and would be lost among all regions.
  const over = state.world.isEpidemic ? undefined : (edit.regions ?? undefined);
  const varied = (value, window) => ({
    ...question,
    over,
    ...window,
    edits: [{ ...edit, [name]: value }],
  });
  const furthest = [values[0], values.at(-1)];
  // Every point needs the same window, which must hold the earliest change and the latest.
  const window = windowOf(
    await Promise.all(furthest.map((value) => preview(varied(value), how.signal))),
  );
  const scenarioAt = (value) => varied(value, window);
  const ends = await Promise.all(furthest.map((value) => ask("scenarios", scenarioAt(value), how)));
  const order = { base: scenarioAt(values[0]), sweep: { [name]: values } };
  const job = await commission("batches", order, how);
  const rows = await get(`batches/${job.id}/results?format=json`, how.signal);
  const failed = rows.find((row) => row.error);
  if (failed) throw new Problem(failed.error);
  return { batch: job.id, rows, ends, scenarioAt };
}

export function curve({ batch, rows: all, ends, scenarioAt }, asked) {
  const { outcome, world } = state;
  const [{ edit }, axis] = [asked, axisOf(asked)];
  const rows = all.filter((row) => row.outcome === outcome);
  const values = rows.map((row) => row[axis.name]);
  const openAt = (value) => open("ask", scenarioAt(value), focusOn(edit.regions));
  const [color, mode] = [COLOUR.scenario, "lines+markers"];
  const plot = chart(`Effect against ${axis.what}`, 26).draw(
    banded("Effect", values.map(axis.at), bandOf(rows, "effect"), { color }, signed, { mode }),
    {
      hovermode: "x",
      xaxis: { title: axisTitle(axis.title) },
      yaxis: { title: axisTitle(`Effect on ${spaced(outcome)}`) },
    },
  );
  plot.onpoint = ({ x }) => openAt(values.find((value) => axis.at(value) === x));
  const line = (row, i) =>
    row.days !== 0 && [
      titled(axis.label(values[i])),
      [
        row.sentence,
        axis.units &&
          hint(`The policy is in force for ${world.grid.lasting(row.days_in_force)} on average.`),
        row.cautions &&
          h("details", null, h("summary", null, badge(row.grade), " Cautions"), row.cautions),
      ],
      button("Open", () => openAt(values[i])),
    ];
  const download = action(async () => save(await file(`batches/${batch}/results`), "timing.csv"));
  const [first, last] = [values[0], values.at(-1)].map(axis.label);
  const [{ question }] = ends;
  const points = table([axis.header, "Effect", ""], rows.map(line).filter(Boolean));
  return [
    outcomeTools(button("Download (CSV)", download)),
    h(
      "div.columns.wide-left",
      null,
      verdict(
        `The first point: ${question.text}`,
        `${titled(edit.policy ?? "every policy")}, from ${first} to ${last}`,
        cautionsAtEnds(ends, [first, last]),
        plot,
        hint(
          `Each point is compared with the recorded policies, in ${question.over}, from ${question.period}. `,
          "The band is the 90% interval. Click a point to open it in the editor. ",
          axis.units,
        ),
      ),
      card("Every point", null, h("div.scrolls.tall", null, points)),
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
