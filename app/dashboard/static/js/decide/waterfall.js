// Shares of an effect, each bar beginning where the one before ends.

import { axisTitle, chart, COLOUR, literal, rowAxis, rowsHeight, whiskers } from "../lib/chart.js";
import { isUnclear } from "../lib/intervals.js";
import { spaced, withBounds } from "../lib/words.js";

/** A step has a `label` and a `mean`, and may have bounds and a `grade`. So has the `total`. */
export function waterfall(steps, total, outcome) {
  const bars = [...steps, { label: "All together", ...total }].map((bar) => ({
    lower: bar.mean,
    upper: bar.mean,
    ...bar,
    median: bar.mean,
  }));
  let reached = 0;
  const base = [...steps.map(({ mean }) => (reached += mean) - mean), 0];
  const colour = (bar, row) =>
    row === steps.length ? COLOUR.total : bar.mean < 0 ? COLOUR.fewer : COLOUR.more;
  const isDoubtful = (bar) => isUnclear(bar) || (bar.grade ?? "good") !== "good";
  const trace = {
    type: "bar",
    orientation: "h",
    base,
    x: bars.map((bar) => bar.mean),
    y: [...bars.keys()],
    error_x: whiskers(bars),
    hovertext: bars.map((bar) => `${literal(bar.label)}: ${withBounds(bar)}`),
    hoverinfo: "text",
    marker: {
      color: bars.map(colour),
      pattern: {
        shape: bars.map((bar) => (isDoubtful(bar) ? "/" : "")),
        fillmode: "overlay",
        fgcolor: "#fff",
        size: 6,
      },
    },
  };
  const line = { color: COLOUR.rule, width: 1 };
  const links = steps.map(({ mean }, row) => {
    const x = base[row] + mean;
    return { type: "line", x0: x, x1: x, y0: row, y1: row + 1, line, layer: "below" };
  });
  return chart("Waterfall of each policy's share", rowsHeight(bars.length)).draw([trace], {
    bargap: 0.3,
    shapes: links,
    xaxis: { title: axisTitle(`Effect on ${spaced(outcome)}`) },
    yaxis: rowAxis(bars.map((bar) => bar.label)),
  });
}
