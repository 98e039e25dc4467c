// Observed, baseline and scenario over time, and the cumulative effect.

import { banded, chart, COLOUR, literal } from "../lib/chart.js";
import { isoOf, dayOf } from "../lib/days.js";
import { fill, h } from "../lib/dom.js";
import { card, GRADES, worstFirst } from "../lib/widgets.js";
import { counted, figure, signed, spaced, titled } from "../lib/words.js";
import { state } from "../state.js";
import { gist } from "./headline.js";
import { overallFactor, scaled, unit } from "./scale.js";

const LEAD_IN_DAYS = 28;

export function curves() {
  const title = h("span", null, "Baseline and scenario");
  const plot = chart("Observed, baseline and scenario, and below them the cumulative effect", 28.5);
  const element = card(title, h("span.hint", null, "Bands are 90% intervals"), plot);
  element.classList.add("result");
  let shown;

  function show(answer) {
    shown = answer;
    fill(title, caption(answer));
    plot.draw(...figureOf(answer));
  }

  /** The chart with the words that it needs on a slide of its own. */
  async function png() {
    const grade = worstFirst(shown.evidence).map((item) => GRADES[item.grade])[0];
    const about = [caption(shown), "bands are 90% intervals", grade, shown.model].filter(Boolean);
    const title = {
      text: literal(shown.summary[state.outcome].sentence),
      subtitle: { text: `${literal(gist(shown.request))}<br>${literal(about.join(" · "))}` },
      font: { size: 20, color: COLOUR.ink },
      x: 0.03,
      y: 0.95,
    };
    const layout = { ...plot.layout, title, margin: { l: 70, r: 40, t: 150, b: 60 } };
    const size = { width: 1200, height: 750, scale: 2 };
    const data = await Plotly.toImage(
      { data: plot.data, layout },
      { ...size, imageDataOnly: true },
    );
    return new Blob([Uint8Array.from(atob(data), (byte) => byte.charCodeAt(0))]);
  }
  return { element, show, png };
}

const caption = ({ step }) => `${titled(state.outcome)}${unit()} by ${step}, all regions`;

function figureOf(answer) {
  const series = answer.series[state.outcome];
  const factor = overallFactor();
  const band = (name, values, color, format, extra) =>
    banded(name, series.date, scaled(values, factor), { color }, format, extra);
  const count = (value) => figure(value, 3);
  const traces = [
    observed(answer, factor),
    ...band("Baseline", series.baseline, COLOUR.baseline, count),
    ...band("Scenario", series.scenario, COLOUR.scenario, count),
    ...band("Cumulative effect", series.cumulative_effect, COLOUR.scenario, signed, {
      showlegend: false,
    }).map((trace) => ({ ...trace, yaxis: "y2" })),
  ];
  const label = (text, place) => ({
    text,
    showarrow: false,
    yref: "paper",
    xanchor: "left",
    ...place,
  });
  const layout = {
    showlegend: true,
    hovermode: "x unified",
    margin: { l: 52, r: 12, t: 26, b: 40 },
    xaxis: { type: "date", anchor: "y2", automargin: false },
    yaxis: { domain: [0.41, 1], rangemode: "tozero", automargin: false },
    yaxis2: {
      domain: [0, 0.3],
      rangemode: "tozero",
      fixedrange: true,
      exponentformat: "B",
      gridcolor: COLOUR.grid,
      zerolinecolor: COLOUR.rule,
    },
    shapes: [],
    annotations: [
      label(`<b>Cumulative effect on ${literal(spaced(state.outcome))}${unit()}</b>`, {
        xref: "paper",
        x: 0,
        y: 0.31,
        yanchor: "bottom",
        font: { color: COLOUR.ink },
      }),
    ],
  };
  if (answer.end > answer.as_of) {
    const x = answer.as_of;
    const line = { color: COLOUR.rule, width: 1, dash: "dot" };
    layout.shapes.push({ type: "line", x0: x, x1: x, yref: "paper", y0: 0, y1: 1, line });
    layout.annotations.push(label("Forecast", { x, y: 1, yanchor: "top" }));
  }
  return [traces, layout];
}

/** What was reported, from a little before the window up to `as_of`. */
function observed({ start, end, as_of }, factor) {
  const { date, values, missing } = state.world.observed;
  const from = isoOf(Math.min(dayOf(start), dayOf(as_of)) - LEAD_IN_DAYS);
  const steps = [...date.keys()].filter(
    (i) => date[i] >= from && date[i] <= as_of && date[i] <= end,
  );
  const y = steps.map((i) => values[state.outcome][i]).map((v) => v && v * factor);
  const gaps = steps.map((i) => missing[state.outcome][i]);
  return {
    name: "Observed",
    x: steps.map((i) => date[i]),
    y,
    text: y.map(
      (value, i) =>
        figure(value, 3) + (gaps[i] ? `, with ${counted(gaps[i], "region")} missing` : ""),
    ),
    hoverinfo: "x+text+name",
    mode: "markers",
    marker: { color: COLOUR.rule, size: steps.length > 150 ? 4 : 5.5, opacity: 0.7 },
  };
}
