// Observed, baseline and scenario over time, and below them the effect.

import { banded, chart, COLOUR, literal } from "../lib/chart.js";
import { select } from "../lib/controls.js";
import { dayOf, isoOf, period } from "../lib/days.js";
import { fill, h } from "../lib/dom.js";
import { GRADES, worstFirst } from "../lib/grades.js";
import { intervalAt, scaled } from "../lib/intervals.js";
import { card, hint } from "../lib/widgets.js";
import { amount, counted, signed, spaced, titled, UNANSWERABLE, withBounds } from "../lib/words.js";
import { isQuick } from "../provisos.js";
import { state, update } from "../state.js";
import { gist } from "./headline.js";
import { factorIn, unit } from "./scale.js";
import { pressingNotes } from "./warnings.js";

const LEAD_IN_DAYS = 28;

export function curves() {
  const { world } = state;
  const [title, footing, notices] = [
    h("span", null, "Baseline and scenario"),
    hint(),
    h("div.stack.tight"),
  ];
  const plot = chart("Observed, baseline and scenario, and below them the effect", 26.5);
  const options = world.byName.map(({ region }) => [region, world.nameOf(region)]);
  const choice = select("charted", [["", "All regions"], ...options], state.charted, {
    "aria-label": "Region of the curves",
    onchange: () => update({ charted: choice.value || null }),
  });
  const element = card(title, options.length > 1 && choice, plot, footing, notices);
  element.classList.add("result");
  let shown;

  function show(answer, series) {
    const { region } = series;
    const where = region ? world.nameOf(region) : "all regions";
    const caption = `${titled(things())} by ${answer.step}, ${where}`;
    const total =
      region &&
      `Effect on ${things()} in ${where}, ${period(answer.start, answer.end)}: ${effectIn(answer, region)}.`;
    shown = { answer, caption, total };
    choice.value = state.charted ?? "";
    fill(title, caption);
    fill(footing, total && [h("strong", null, total), " "], "Bands are 90% intervals.");
    fill(notices, pressingNotes(answer));
    plot.draw(...figureOf(answer, series));
  }

  /** The chart with the words that it needs on a slide of its own. */
  async function png() {
    const { answer, caption, total } = shown;
    const { sentence } = answer.summary[state.outcome];
    const grade = GRADES[worstFirst(answer.evidence)[0]?.grade];
    const model = answer.model + (isQuick(world.card) ? " (quick training only)" : "");
    const lines = [
      gist(answer.request),
      total && `All regions: ${sentence}`,
      [caption, "bands are 90% intervals", grade, model].filter(Boolean).join(" · "),
    ];
    const title = {
      text: literal(total ?? sentence),
      subtitle: { text: lines.filter(Boolean).map(literal).join("<br>") },
      font: { size: 20, color: COLOUR.ink },
      x: 0.03,
      y: 0.95,
    };
    const layout = { ...plot.layout, title, margin: { l: 70, r: 40, t: 170, b: 60 } };
    const size = { width: 1200, height: 750, scale: 2 };
    const data = await Plotly.toImage(
      { data: plot.data, layout },
      { ...size, imageDataOnly: true },
    );
    return new Blob([Uint8Array.from(atob(data), (byte) => byte.charCodeAt(0))]);
  }
  return { element, show, png };
}

const things = () => spaced(state.outcome) + unit();

function effectIn(answer, code) {
  const { region, effect, unanswerable } = answer.regions[state.outcome];
  const i = region.indexOf(code);
  return unanswerable[i] ? UNANSWERABLE : withBounds(scaled(intervalAt(effect, i), factorIn(code)));
}

function figureOf(answer, { region, observed, byOutcome }) {
  const series = byOutcome[state.outcome];
  const factor = factorIn(region);
  const band = (name, values, color, format, extra) =>
    banded(name, series.date, scaled(values, factor), { color }, format, extra);
  const [below, effect] = region
    ? [answer.step === "week" ? "Weekly effect" : "Daily effect", series.effect]
    : ["Cumulative effect", series.cumulative_effect];
  const traces = [
    reports(answer, observed, factor),
    ...band("Baseline", series.baseline, COLOUR.baseline, amount),
    ...band("Scenario", series.scenario, COLOUR.scenario, amount),
    ...band(below, effect, COLOUR.scenario, signed, { showlegend: false }).map((trace) => ({
      ...trace,
      yaxis: "y2",
    })),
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
      separatethousands: true,
      gridcolor: COLOUR.grid,
      zerolinecolor: COLOUR.rule,
    },
    shapes: [],
    annotations: [
      label(`<b>${below} on ${literal(things())}</b>`, {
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
function reports({ start, end, as_of }, { date, values, missing }, factor) {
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
      (value, i) => amount(value) + (gaps[i] ? `, with ${counted(gaps[i], "region")} missing` : ""),
    ),
    hoverinfo: "x+text+name",
    mode: "markers",
    marker: { color: COLOUR.rule, size: steps.length > 150 ? 4 : 5.5, opacity: 0.7 },
  };
}
