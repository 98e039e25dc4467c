// A model's card: its effects and their evidence, its backtests and its placebo checks.

import { axisTitle, chart, COLOUR, rowAxis, rowsHeight, whiskers } from "../lib/chart.js";
import { named, segments } from "../lib/controls.js";
import { longDate, period, shortDate } from "../lib/days.js";
import { fill, h } from "../lib/dom.js";
import { badge } from "../lib/grades.js";
import { card, estimate, facts, hint, table } from "../lib/widgets.js";
import {
  amount,
  counted,
  duration,
  figure,
  listed,
  percent,
  spaced,
  titled,
  withBounds,
} from "../lib/words.js";
import { drawLosses } from "./losses.js";

export function modelCard(model) {
  const { outcomes, options, comparison } = model;
  const body = h("div.stack");
  const draw = (outcome) =>
    fill(
      body,
      h("div.columns", null, effects(model, outcome), placebos(model)),
      backtests(model, outcome),
      evidence(model, outcome),
    );
  const about = facts([
    [
      "Method",
      `${options.method}, ${options.effort} training${model.warm_start ? ", warm start" : ""}`,
    ],
    ["Dataset", model.dataset],
    ["Fitted on", period(model.first, model.until)],
    [
      "Mean delay of effects",
      Object.entries(model.lag_days)
        .map(([name, days]) => `${spaced(name)} ${figure(days)} days`)
        .join(", ") || "Not estimated",
    ],
    ["Took", `${duration(model.seconds)} on ${model.device}`],
  ]);
  return [
    card(
      `Model card: ${model.model}`,
      outcomes.length > 1 && segments("Outcome", named(outcomes), outcomes[0], draw),
      about,
      comparison && hint(`Against the champion of the time: ${comparison.reason}`),
    ),
    draw(outcomes[0]),
    model.losses.length > 0 && card("Losses", null, drawLosses(chart("Losses", 14), model.losses)),
  ];
}

function effects({ policies }, outcome) {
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
      symbol: policies.map(({ grade }) => MARKS[grade]),
      line: { width: 2, color: COLOUR.baseline },
    },
    text: intervals.map((interval) => withBounds(interval, percent)),
    hoverinfo: "text",
  };
  return card(
    `Effect on ${spaced(outcome)} in the fourth week`,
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

function placebos({ evaluation: { placebos: checks } }) {
  if (!checks.length)
    return card("Placebo checks", null, hint("None could be run for this model."));
  const dots = (name, values, marker) => ({
    name,
    x: checks.flatMap(values),
    y: checks.flatMap((check, row) => values(check).map(() => row)),
    mode: "markers",
    marker,
    hoverinfo: "x+name",
  });
  const traces = [
    dots("Shuffled calendars", (check) => check.shuffled, { color: `${COLOUR.rule}77`, size: 6 }),
    dots("Moved earlier", (check) => [check.lead], {
      color: COLOUR.scenario,
      size: 9,
      symbol: "diamond",
    }),
    dots("Real dates", (check) => [check.estimate], { color: COLOUR.baseline, size: 10 }),
  ];
  const failed = checks.filter((check) => !check.passed).map(({ policy }) => spaced(policy));
  return card(
    "Placebo checks",
    hint(`${checks.length - failed.length} of ${checks.length} passed`),
    chart("Real and placebo effects of each policy", rowsHeight(checks.length)).draw(traces, {
      showlegend: true,
      xaxis: { title: axisTitle("Standard errors") },
      yaxis: rowAxis(checks.map(({ policy, passed }) => `${passed ? "" : "✗ "}${titled(policy)}`)),
    }),
    hint(
      "Dates that cannot have caused anything should show no effect. ",
      failed.length > 0 && `Failed: ${listed(failed)}.`,
    ),
  );
}

function backtests({ evaluation }, outcome) {
  const test = evaluation.backtests.find((each) => each.outcome === outcome);
  if (!test) return card("Backtests", null, hint("The record is too short to hold days out."));
  const { overall, by_horizon: horizons, origins } = test;
  const x = horizons.map((scores) => scores.days_ahead);
  const line = (name, key, color, dash) => ({
    name,
    x,
    y: horizons.map((s) => s[key]),
    mode: "lines+markers",
    line: { color, dash },
  });
  const xaxis = { title: axisTitle("Days ahead"), ...(x.length <= 8 && { tickvals: x }) };
  const aim = {
    name: "Aim",
    x,
    y: x.map(() => 0.9),
    mode: "lines",
    line: { color: COLOUR.rule, dash: "dash" },
  };
  const from = origins.length === 1 ? longDate(origins[0]) : listed(origins.map(shortDate));
  return h(
    "div.columns",
    null,
    card(
      `Backtest: mean error in ${spaced(outcome)}`,
      hint(`${amount(overall.mae)} against ${amount(overall.naive_mae)} for the naive forecast`),
      chart("Backtest error by horizon", 15).draw(
        [
          line("This model", "mae", COLOUR.baseline),
          line("Repeating the last period", "naive_mae", COLOUR.rule, "dash"),
        ],
        { showlegend: true, xaxis, yaxis: { rangemode: "tozero" } },
      ),
      hint(
        `Of each region's total over ${counted(test.period_days, "day")}, forecast from ${from} by a fit that had not seen those days.`,
      ),
    ),
    card(
      "Backtest: how often the 90% interval held",
      hint(`${Math.round(100 * overall.coverage)}% overall`),
      chart("Backtest coverage by horizon", 15).draw(
        [line("This model", "coverage", COLOUR.baseline), aim],
        {
          showlegend: true,
          xaxis,
          yaxis: { range: [0, 1.05], tickformat: ".0%" },
        },
      ),
      hint("Backtests score forecasts of what happened. They cannot show that an effect is right."),
    ),
  );
}

function evidence({ policies }, outcome) {
  const row = ({ policy, effect, grade, direction, reasons: why }) => [
    titled(policy),
    estimate(effect[outcome], percent),
    badge(grade),
    [
      why.map(spaced).join(" "),
      direction && ` The operator declared that it can only ${direction} the outcomes.`,
    ],
  ];
  return card(
    "Evidence by policy",
    null,
    table(["Policy", "Effect (90%)", "Grade", "Why"], policies.map(row)),
  );
}
