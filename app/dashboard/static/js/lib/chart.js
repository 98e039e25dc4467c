// Plotly, in one style.

import { DAY_MS } from "./days.js";
import { h } from "./dom.js";
import { intervalAt } from "./intervals.js";
import { withBounds } from "./words.js";

export const COLOUR = {
  ink: "#17232f",
  muted: "#526272",
  rule: "#8493a1",
  grid: "#e8ecf0",
  whisker: "#c3ccd5",
  baseline: "#1d4468",
  scenario: "#c4570a",
  fewer: "#5db3a8",
  more: "#d9a557",
  total: "#6f8eab",
};

/** From the Okabe-Ito palette, each with a dash of its own. */
export const SERIES = [
  { color: "#0072b2", dash: "solid" },
  { color: "#d55e00", dash: "dash" },
  { color: "#009e73", dash: "dot" },
  { color: "#b05c8c", dash: "dashdot" },
];

const CONFIG = { displayModeBar: false, showSendToCloud: false, showTips: false };

/** An axis of dates, at the precision of a grid's steps. */
export const dateAxis = ({ format }) => ({
  type: "date",
  showgrid: false,
  hoverformat: format,
  tickangle: 0,
  tickformatstops: [
    { dtickrange: [null, 27 * DAY_MS], value: "%-d %b\n%Y" },
    { dtickrange: [27 * DAY_MS, "M6"], value: "%b\n%Y" },
    { dtickrange: ["M6", null], value: "%Y" },
  ],
});

/** Plotly reads tags in its text, links among them. */
export const literal = (text) =>
  text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

const isNarrow = () => innerWidth < 700;

const faint = (colour) => `${colour}2b`;

export const axisTitle = (text) => ({ text: literal(text), standoff: 8 });

class Chart extends HTMLElement {
  #figure;
  #drawing;
  #resizes = new ResizeObserver(() => this.#render());
  #width;

  draw(traces, layout) {
    this.#figure = { traces, layout };
    this.#width = null;
    this.#render();
    return this;
  }

  connectedCallback() {
    this.#resizes.observe(this);
  }

  disconnectedCallback() {
    this.#resizes.disconnect();
    this.#width = null;
    // Purging in the middle of a drawing breaks it.
    this.#drawing?.then(() => this.isConnected || Plotly.purge(this));
  }

  #render() {
    const { clientWidth: width, clientHeight: height } = this;
    if (!this.#figure || !width || width === this.#width) return;
    this.#width = width;
    const { traces, layout } = this.#figure;
    this.#drawing = Plotly.react(this, traces, { ...styled(layout), width, height }, CONFIG);
    this.removeAllListeners("plotly_click");
    this.on("plotly_click", ({ points }) => this.onpoint?.(points[0]));
  }
}
customElements.define("whatif-chart", Chart);

export const chart = (label, rem) =>
  h("whatif-chart", { role: "img", "aria-label": label, style: { height: `${rem}rem` } });

function styled({ xaxis, yaxis, ...layout }) {
  const size = 0.8 * parseFloat(getComputedStyle(document.documentElement).fontSize);
  const axis = {
    fixedrange: true,
    automargin: true,
    gridcolor: COLOUR.grid,
    zerolinecolor: COLOUR.rule,
    exponentformat: "B",
    separatethousands: true,
  };
  return {
    font: { family: getComputedStyle(document.body).fontFamily, size, color: COLOUR.muted },
    margin: { l: 4 * size, r: size, t: size, b: 3 * size },
    legend: {
      orientation: "h",
      x: 0,
      y: 1,
      yanchor: "bottom",
      itemclick: false,
      itemdoubleclick: false,
    },
    hoverlabel: { bgcolor: "#fff", bordercolor: COLOUR.rule, font: { color: COLOUR.ink } },
    showlegend: false,
    dragmode: false,
    xaxis: { ...axis, ...xaxis },
    yaxis: { ...axis, ...yaxis },
    ...layout,
  };
}

/** A median line inside its 90% band. `format` words a value for the tooltip. */
export function banded(name, x, intervals, line, format, extra) {
  const { median, lower, upper } = intervals;
  const text = x.map((_, i) => withBounds(intervalAt(intervals, i), format));
  // Each unbroken run of values is a shape of its own, closed by a null.
  const gaps = [-1, ...[...x.keys()].filter((i) => median[i] === null)];
  const around = (there, back) =>
    gaps.flatMap((gap, n) => {
      const run = (values) => values.slice(gap + 1, gaps[n + 1]);
      return [...run(there), ...run(back).reverse(), null];
    });
  const band = {
    x: around(x, x),
    y: around(upper, lower),
    mode: "none",
    fill: "toself",
    fillcolor: faint(line.color),
    hoverinfo: "skip",
    showlegend: false,
  };
  const mode = x.length > 1 ? "lines" : "markers";
  const hoverinfo = "x+text+name";
  return [
    band,
    { name, x, y: median, text, mode, hoverinfo, line: { width: 2, ...line }, ...extra },
  ];
}

/** Error bars from intervals. */
export const whiskers = (intervals, color = COLOUR.ink) => ({
  array: intervals.map(({ median, upper }) => upper - median),
  arrayminus: intervals.map(({ median, lower }) => median - lower),
  thickness: 1.3,
  width: 3,
  color,
});

/** An axis with a row for each label, from the top. Traces give the row's index. */
export function rowAxis(labels) {
  // A label takes up to two lines, and what is left of a longer one is cut.
  const line = isNarrow() ? /\S.{0,17}(?!\S)|\S{18}/g : /\S.{0,33}(?!\S)|\S{34}/g;
  const wrapped = (label) => {
    const lines = label.match(line);
    return lines.slice(0, 2).map(literal).join("<br>") + (lines.length > 2 ? "…" : "");
  };
  return {
    tickvals: labels.map((_, row) => row),
    ticktext: labels.map(wrapped),
    range: [labels.length - 0.5, -0.5],
    ticklabelstandoff: 6,
    showgrid: false,
    zeroline: false,
  };
}

export const rowsHeight = (rows) => 5.5 + (isNarrow() ? 2.3 : 1.8) * rows;
