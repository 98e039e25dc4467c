// A model's card: its effects and their evidence, its backtests and its placebo checks.

import { axisTitle, chart, COLOUR, rowAxis, rowsHeight, whiskers } from "../lib/chart.js";
import { named, segments } from "../lib/controls.js";
import { fill, h } from "../lib/dom.js";
import { badge, gradeOf } from "../lib/grades.js";
import { timeGrid } from "../lib/grid.js";
import { card, estimate, facts, hint, inLine, notice, reasons, table } from "../lib/widgets.js";
import { spaced, titled } from "../lib/words.js";
import { backtests, placebos } from "./checks.js";
import { drawLosses } from "./losses.js";
import { studies } from "./studies.js";

export function modelCard(model) {
  const { outcomes, comparison } = model;
  const grid = timeGrid(model);
  const body = h("div.stack");
  const draw = (outcome) =>
    fill(
      body,
      studies(model, outcome, grid),
      h("div.columns", null, effects(model, outcome), placebos(model)),
      backtests(model, outcome, grid),
      evidence(model, outcome),
    );
  return [
    card(
      `Model card: ${model.model}`,
      outcomes.length > 1 && segments("Outcome", named(outcomes), outcomes[0], draw),
      model.retrain && notice(model.retrain),
      facts(model.shown.facts.map(({ label, value }) => [label, value])),
      model.findings.length > 0 && reasons(model.findings),
      comparison && hint(`Compared with the champion of the time. ${comparison.reason}`),
    ),
    draw(outcomes[0]),
    model.losses.length > 0 && card("Losses", null, drawLosses(chart("Losses", 14), model.losses)),
  ];
}

function effects({ policies, shown }, outcome) {
  const { title, relative, effects: figures } = shown.outcomes[outcome];
  const MARKS = { good: "circle", weak: "circle-open", none: "x-thin-open" };
  const scale = relative ? "effect" : "effect_in_unit";
  const intervals = policies.map((policy) => policy[scale][outcome]);
  const trace = {
    x: intervals.map((interval) => interval.median),
    y: [...policies.keys()],
    mode: "markers",
    error_x: whiskers(intervals, COLOUR.rule),
    marker: {
      color: COLOUR.baseline,
      size: 10,
      symbol: policies.map((policy) => MARKS[gradeOf(policy, outcome)]),
      line: { width: 2, color: COLOUR.baseline },
    },
    text: policies.map(({ policy }) => inLine(figures[policy])),
    hoverinfo: "text",
  };
  return card(
    title,
    null,
    chart("Effect of each policy", rowsHeight(policies.length)).draw([trace], {
      xaxis: {
        tickformat: relative ? "~%" : "",
        rangemode: "tozero",
        title: axisTitle("Change, with its 90% interval"),
      },
      yaxis: rowAxis(policies.map(({ policy }) => titled(policy))),
    }),
    hint("● good evidence, ○ weak evidence, × no evidence."),
  );
}

function evidence({ policies, shown }, outcome) {
  const hasR = policies.some((policy) => policy.cut_in_r);
  const row = (policy) => [
    titled(policy.policy),
    estimate(shown.outcomes[outcome].effects[policy.policy]),
    ...(hasR ? [policy.cut_in_r && estimate(shown.cuts_in_r[policy.policy])] : []),
    badge(gradeOf(policy, outcome)),
    [
      policy.reasons.map(spaced).join(" "),
      policy.direction &&
        ` The operator declared that it can only ${policy.direction} the outcomes.`,
    ],
  ];
  const headers = ["Policy", "Effect (90%)", ...(hasR ? ["Cut in R (90%)"] : []), "Grade", "Why"];
  return card("Evidence by policy", null, table(headers, policies.map(row)));
}
