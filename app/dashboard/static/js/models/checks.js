// How a model stood up to its checks: placebos and backtests.

import { axisTitle, chart, COLOUR, rowAxis, rowsHeight } from "../lib/chart.js";
import { h } from "../lib/dom.js";
import { card, hint } from "../lib/widgets.js";
import { listed, spaced, titled } from "../lib/words.js";

export function placebos({ evaluation: { placebos: checks, studies } }) {
  // Where there are studies, each has placebos of its own.
  if (!checks.length)
    return (
      !studies.length && card("Placebo checks", null, hint("None could be run for this model."))
    );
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
  const failed = checks
    .filter((check) => check.passed === false)
    .map(({ policy }) => spaced(policy));
  const passed = checks.filter((check) => check.passed).length;
  const MARKS = { true: "", false: "✗ ", null: "? " };
  return card(
    "Placebo checks",
    hint(`${passed} of ${checks.length} passed`),
    chart("Real and placebo effects of each policy", rowsHeight(checks.length + 1)).draw(traces, {
      showlegend: true,
      xaxis: { title: axisTitle("Standard errors") },
      yaxis: rowAxis(checks.map((check) => MARKS[check.passed] + titled(check.policy))),
    }),
    hint(
      "A policy should show no effect when it is given false dates: earlier ones, or those of other regions. ",
      failed.length > 0 && `Failed: ${listed(failed, Infinity)}. `,
      passed + failed.length < checks.length &&
        "A question mark means that there were too few regions to check.",
    ),
  );
}

export function backtests({ evaluation, shown }, outcome, grid) {
  const test = evaluation.backtests.find((each) => each.outcome === outcome);
  if (!test)
    return card(
      "Backtests",
      null,
      hint("The data is too short to keep any of it back for a test."),
    );
  const [horizons, words] = [test.by_horizon, shown.outcomes[outcome].backtest];
  const x = horizons.map((scores) => grid.stepsIn(scores.days_ahead));
  const line = (name, key, color, dash) => ({
    name,
    x,
    y: horizons.map((s) => s[key]),
    mode: "lines+markers",
    line: { color, dash },
  });
  const xaxis = {
    title: axisTitle(`${titled(grid.step)}s ahead`),
    ...(x.length <= 8 && { tickvals: x }),
  };
  const aim = {
    name: "Aim",
    x,
    y: x.map(() => 0.9),
    mode: "lines",
    line: { color: COLOUR.rule, dash: "dash" },
  };
  return h(
    "div.columns",
    null,
    card(
      `Backtest: mean error in ${spaced(outcome)}`,
      hint(words.error),
      chart("Backtest error by horizon", 15).draw(
        [
          line("This model", "mae", COLOUR.baseline),
          line("Repeating the last period", "naive_mae", COLOUR.rule, "dash"),
        ],
        { showlegend: true, xaxis, yaxis: { rangemode: "tozero" } },
      ),
      hint(words.about),
    ),
    card(
      "Backtest: how often the 90% interval held",
      hint(words.coverage),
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
