// A model's card: its effects and their evidence, its backtests and its placebo checks.

import { axisTitle, chart, COLOUR, rowAxis, rowsHeight, whiskers } from "../lib/chart.js";
import { named, segments } from "../lib/controls.js";
import { fill, h } from "../lib/dom.js";
import { badge, gradeOf } from "../lib/grades.js";
import { timeGrid } from "../lib/grid.js";
import { card, estimate, facts, hint, notice, reasons, table } from "../lib/widgets.js";
import {
  bounds,
  counted,
  duration,
  figure,
  percent,
  spaced,
  titled,
  withBounds,
} from "../lib/words.js";
import { backtests, placebos } from "./checks.js";
import { drawLosses } from "./losses.js";
import { studies } from "./studies.js";

export const DYNAMICS = {
  contagion: "Contagion: policies change growth",
  persistence: "Persistence: policies move the level",
};

export function modelCard(model) {
  const { outcomes, options, comparison, sampling } = model;
  const grid = timeGrid(model);
  const body = h("div.stack");
  const draw = (outcome) =>
    fill(
      body,
      studies(model, outcome, grid),
      h("div.columns", null, effects(model, outcome, grid), placebos(model)),
      backtests(model, outcome, grid),
      evidence(model, outcome),
    );
  const about = facts([
    [
      "Method",
      `${options.method}, ${options.effort} training${model.warm_start ? ", warm start" : ""}`,
    ],
    ["Dataset", model.dataset],
    ["Dynamics", DYNAMICS[model.dynamics]],
    ["Fitted on", grid.period(model.first, model.until)],
    [
      "Mean delay of effects",
      Object.entries(model.lag_days)
        .map(([name, days]) => `${spaced(name)} ${grid.lasting(days)}`)
        .join(", ") || "Not estimated",
    ],
    sampling && [
      "Sampling",
      `R-hat ${figure(sampling.r_hat, 3)}, ${figure(sampling.effective_draws)} effective draws`,
    ],
    ["Took", `${duration(model.seconds)} on ${model.device}`],
  ]);
  return [
    card(
      `Model card: ${model.model}`,
      outcomes.length > 1 && segments("Outcome", named(outcomes), outcomes[0], draw),
      model.retrain && notice(model.retrain),
      about,
      model.findings.length > 0 && reasons(model.findings),
      comparison && hint(`Against the champion of the time: ${comparison.reason}`),
    ),
    draw(outcomes[0]),
    model.losses.length > 0 && card("Losses", null, drawLosses(chart("Losses", 14), model.losses)),
  ];
}

function effects({ policies, dynamics }, outcome, { step, window }) {
  const when =
    dynamics === "contagion"
      ? "in the fourth week"
      : `over ${counted(window, step)}, if adopted everywhere`;
  const MARKS = { good: "circle", weak: "circle-open", none: "x-thin-open" };
  const intervals = policies.map((policy) => policy.effect[outcome]);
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
    text: intervals.map((interval) => withBounds(interval, percent)),
    hoverinfo: "text",
  };
  return card(
    `Effect on ${spaced(outcome)} ${when}`,
    null,
    chart("Effect of each policy", rowsHeight(policies.length)).draw([trace], {
      xaxis: {
        tickformat: "~%",
        rangemode: "tozero",
        title: axisTitle("Change (90%)"),
      },
      yaxis: rowAxis(policies.map(({ policy }) => titled(policy))),
    }),
    hint("● good evidence, ○ weak evidence, × no evidence."),
  );
}

function evidence({ policies }, outcome) {
  const worded = (interval, format) =>
    estimate({ value: format(interval.median), range: bounds(interval, format) });
  const hasR = policies.some((policy) => policy.cut_in_r);
  const row = (policy) => [
    titled(policy.policy),
    worded(policy.effect[outcome], percent),
    ...(hasR ? [policy.cut_in_r && worded(policy.cut_in_r, share)] : []),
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

const share = (value) => `${figure(100 * value)}%`;
