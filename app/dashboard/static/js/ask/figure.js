// Observed, baseline and scenario over time, and below them the effect.

import { banded, COLOUR, dateAxis, literal, whiskers } from "../lib/chart.js";
import { scaled } from "../lib/intervals.js";
import { amount, counted, signed, spaced, withBounds } from "../lib/words.js";
import { state } from "../state.js";
import { factorOf, unit } from "./scale.js";

/** What was reported is shown from this share of a usual window before the answer's. */
const LEAD_IN = 1 / 3;

/** What `cumulative_effect` holds: a count is summed over time, and other kinds are averaged. */
export const accumulated = ({ kind }) =>
  (kind ?? "count") === "count" ? "Cumulative effect" : "Running average effect";

export function figureOf(answer, observed) {
  const { grid } = state.world;
  const [series, summary] = [answer.series[state.outcome], answer.summary[state.outcome]];
  const factor = factorOf(answer);
  const x = series.date.map(grid.plotted);
  const band = (name, values, color, format, extra) =>
    banded(name, x, scaled(values, factor), { color }, format, extra);
  const [below, effect] =
    summary.kind === "count"
      ? [accumulated(summary), series.cumulative_effect]
      : ["Effect", series.effect];
  const traces = [
    reports(answer, observed, factor),
    ...band("Baseline", series.baseline, COLOUR.baseline, amount),
    ...band("Scenario", series.scenario, COLOUR.scenario, amount),
    ...(summary.figures.peak_baseline ? [peaks(summary.peak, factor)] : []),
    ...band(below, effect, COLOUR.scenario, signed, { showlegend: false }).map((trace) => ({
      ...trace,
      yaxis: "y2",
    })),
  ];
  const layout = {
    showlegend: true,
    hovermode: "x unified",
    margin: { l: 52, r: 12, t: 26, b: 40 },
    xaxis: { ...dateAxis(grid), anchor: "y2", automargin: false },
    yaxis: {
      domain: [0.41, 1],
      rangemode: summary.kind === "rate" ? "normal" : "tozero",
      automargin: false,
    },
    yaxis2: {
      domain: [0, 0.3],
      rangemode: "tozero",
      fixedrange: true,
      exponentformat: "B",
      separatethousands: true,
      gridcolor: COLOUR.grid,
      zerolinecolor: COLOUR.rule,
    },
    shapes: [],
    annotations: [
      {
        text: `<b>${below} on ${literal(spaced(state.outcome))}${unit(answer)}</b>`,
        showarrow: false,
        xref: "paper",
        yref: "paper",
        x: 0,
        y: 0.31,
        xanchor: "left",
        yanchor: "bottom",
        font: { color: COLOUR.ink },
      },
    ],
  };
  const mark = (text, dash, place, label) =>
    layout.shapes.push({
      type: "line",
      line: { color: COLOUR.muted, width: 1, dash },
      label: { text, textangle: 0, xanchor: "left", ...label },
      ...place,
    });
  if (answer.end > answer.as_of) {
    const day = grid.plotted(answer.as_of);
    const place = { x0: day, x1: day, yref: "paper", y0: 0, y1: 1 };
    mark("Forecast", "dot", place, { textposition: "end", yanchor: "top" });
  }
  if (summary.days_above) {
    const level = factor * summary.days_above.threshold;
    const place = { xref: "paper", x0: 0, x1: 1, y0: level, y1: level };
    mark("Threshold", "dash", place, { textposition: "start", yanchor: "bottom" });
  }
  return [traces, layout];
}

function peaks(peak, factor) {
  const worlds = ["baseline", "scenario"];
  const heights = worlds.map((name) => scaled(peak[name], factor));
  return {
    name: state.world.grid.step === "day" ? "Smoothed peak" : "Peak",
    x: worlds.map((name) => state.world.grid.plotted(peak[`${name}_date`].median)),
    y: heights.map(({ median }) => median),
    error_y: whiskers(heights, COLOUR.rule),
    text: heights.map((height, i) => `${worlds[i]}: ${withBounds(height, amount)}`),
    hoverinfo: "x+text+name",
    mode: "markers",
    marker: {
      symbol: "diamond",
      size: 10,
      color: worlds.map((name) => COLOUR[name]),
      line: { color: "#fff", width: 1 },
    },
  };
}

/** What was reported, from a little before the window up to `as_of`. */
function reports({ start, end, as_of }, { date, values, missing }, factor) {
  const { grid } = state.world;
  const [first, last, known] = [start, end, as_of].map(grid.holding);
  // Years are few, and those before an edit are what its effect is judged by.
  const from = grid.months ? 0 : Math.min(first, known) - LEAD_IN * grid.window;
  const steps = [...date.keys()].filter((step) => step >= from && step <= Math.min(known, last));
  const y = steps.map((i) => values[state.outcome][i]).map((v) => v && v * factor);
  const gaps = steps.map((i) => missing[state.outcome][i]);
  return {
    name: "Observed",
    x: steps.map((i) => grid.plotted(date[i])),
    y,
    text: y.map(
      (value, i) => amount(value) + (gaps[i] ? `, with ${counted(gaps[i], "region")} missing` : ""),
    ),
    hoverinfo: "x+text+name",
    mode: "markers",
    marker: { color: COLOUR.rule, size: steps.length > 150 ? 4 : 5.5, opacity: 0.7 },
  };
}
