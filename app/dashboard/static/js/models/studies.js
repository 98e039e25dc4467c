// Evidence for a policy that regions adopted: the event study, placebo regions, and a cross-check.

import { axisTitle, chart, COLOUR, literal, whiskers } from "../lib/chart.js";
import { h } from "../lib/dom.js";
import { card, figures, hint, reasons } from "../lib/widgets.js";
import { percent, signed, spaced, titled, withBounds } from "../lib/words.js";

export const studies = ({ evaluation, shown }, outcome, grid) =>
  evaluation.studies
    .filter((study) => study.outcome === outcome)
    .map((study) => one(study, shown.outcomes[outcome].studies[study.policy], grid));

function one(study, estimates, grid) {
  const { policy, outcome } = study;
  return card(
    `${titled(policy)}: its effect on ${spaced(outcome)} where it was adopted`,
    null,
    figures(estimates),
    reasons(study.sentences),
    h(
      "div.columns",
      null,
      study.event_study.length > 0 && eventStudy(study, grid),
      study.placebo_regions.length > 0 && placeboRegions(study),
    ),
  );
}

function eventStudy({ policy, event_study: points, relative }, { step }) {
  const format = relative ? percent : signed;
  const gaps = points.map(({ gap, lower, upper }) => ({ median: gap, lower, upper }));
  const x = points.map((point) => point.step);
  const traces = [
    {
      name: "Gap to the others",
      x,
      y: gaps.map(({ median }) => median),
      error_y: whiskers(gaps, COLOUR.whisker),
      text: gaps.map((gap) => withBounds(gap, format)),
      mode: "markers",
      marker: { color: COLOUR.baseline, size: 7 },
    },
    {
      name: "This model's effect",
      x,
      y: points.map(({ model }) => model),
      text: points.map(({ model }) => format(model)),
      mode: "lines",
      line: { color: COLOUR.scenario },
    },
  ].map((trace) => ({ ...trace, hoverinfo: "x+text+name" }));
  const line = { color: COLOUR.rule, width: 1, dash: "dot" };
  return h(
    "div",
    null,
    chart(`Event study of ${spaced(policy)}`, 18).draw(traces, {
      showlegend: true,
      hovermode: "x unified",
      xaxis: { title: axisTitle(`${titled(step)}s since adoption`), zeroline: false },
      yaxis: { tickformat: relative ? "~%" : "" },
      shapes: [{ type: "line", x0: -0.5, x1: -0.5, yref: "paper", y0: 0, y1: 1, line }],
    }),
    hint("Before adoption the gap should stay near zero. Whiskers are 90% intervals."),
  );
}

function placeboRegions({ policy, placebo_regions: placebos, z }) {
  const ranked = [...placebos, { region: "The adopters", z, isReal: true }].sort(
    (a, b) => a.z - b.z,
  );
  const trace = {
    type: "bar",
    y: ranked.map((each) => each.z),
    hovertext: ranked.map((each) => `${literal(each.region)}: ${signed(each.z)}`),
    hoverinfo: "text",
    marker: { color: ranked.map(({ isReal }) => (isReal ? COLOUR.scenario : COLOUR.whisker)) },
  };
  return h(
    "div",
    null,
    chart(`Placebo regions of ${spaced(policy)}`, 18).draw([trace], {
      xaxis: {
        showticklabels: false,
        showgrid: false,
        zeroline: false,
        title: axisTitle("Regions, by their apparent effect"),
      },
      yaxis: { title: axisTitle("Standard errors") },
    }),
    hint(
      "Each grey bar is a region that never adopted the policy, analysed as if it had. ",
      "The orange bar is the real adopters, and should stand out from the rest.",
    ),
  );
}
