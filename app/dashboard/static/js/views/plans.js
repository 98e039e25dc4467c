// What to do: recommended plans on their front of cost against effect.

import { ask } from "../lib/api.js";
import { axisTitle, chart, COLOUR, literal, whiskers } from "../lib/chart.js";
import { button } from "../lib/controls.js";
import { period } from "../lib/days.js";
import { h } from "../lib/dom.js";
import { weakest } from "../lib/grades.js";
import { task } from "../lib/task.js";
import { card, estimate, heading, hint, placeholder, reasons, table } from "../lib/widgets.js";
import { amount, chance, counted, listed, spaced, titled, withBounds } from "../lib/words.js";
import { open, question, state } from "../state.js";
import { planForm } from "./plan-form.js";

export function plansView(lifetime) {
  const output = task(
    lifetime,
    placeholder("Choose the policies to consider and what each costs, and search."),
  );
  const controls = planForm((rules) =>
    output.run(async (options) =>
      rules.candidates.length
        ? recommended(await ask("recommendations", { ...question(), ...rules }, options))
        : placeholder("Tick at least one policy."),
    ),
  );
  return h(
    "div.stack",
    null,
    heading(
      "What should we do?",
      "Plans that add policies where and when they help most for their cost.",
    ),
    h("div.columns.wide-right", null, h("section.card", null, controls), output),
  );
}

function recommended(found) {
  const leftOut = found.left_out.map(({ policy, reason }) => `${titled(policy)}: ${reason}`);
  const notes = [...leftOut, ...found.notes.map((note) => note.text)];
  const caveats =
    notes.length > 0 && card("Left out, and what the plans rest on", null, reasons(notes));
  if (!found.plans.length) {
    return [
      placeholder(
        h("h2", null, "No plan to recommend"),
        "Nothing that the evidence supports would help within these rules.",
      ),
      caveats,
    ];
  }
  const row = (plan) => [
    [h("div", null, `${titled(listed(plan.policies))}, in ${reach(plan)}`), weakest(plan.evidence)],
    amount(plan.cost),
    estimate(plan.effect),
    chance(plan.probability_of_beating_baseline),
    button("Open", () => open("ask", plan.scenario)),
  ];
  const ranked = (plan, rank) => [h("span.letter", null, rank + 1), ...row(plan)];
  const headers = ["Adds", "Cost", "Effect (90%)", "Chance it helps", ""];
  return [
    card(
      `Cost against ${spaced(found.outcome)}, ${period(found.start, found.end)}`,
      null,
      front(found),
      hint(
        "Effects are totals over all regions, and whiskers are 90% intervals. ",
        "Click a point to open its plan in the editor.",
      ),
    ),
    card(
      "Best plans",
      null,
      table(["", ...headers], found.plans.map(ranked)),
      hint(
        "Ranked by median effect, whatever their cost. Close plans may truly be in another order.",
      ),
      h(
        "details",
        null,
        h("summary", null, "Every plan on the front, cheapest first"),
        table(headers, found.front.map(row)),
      ),
    ),
    caveats,
  ];
}

function reach({ scenario }) {
  const everywhere = state.world.regions.map(({ region }) => region);
  const regions = [...new Set(scenario.edits.flatMap((edit) => edit.regions ?? everywhere))];
  return regions.length > 2
    ? counted(regions.length, "region")
    : listed(regions.map(state.world.nameOf));
}

function front({ front: cheapest, plans, outcome }) {
  const trace = (name, items) => ({
    name,
    x: items.map((plan) => plan.cost),
    y: items.map((plan) => plan.effect.median),
    hovertext: items.map(
      (plan) =>
        `${literal(titled(listed(plan.policies)))}<br>Cost ${amount(plan.cost)}, effect ${withBounds(plan.effect)}`,
    ),
    hoverinfo: "text",
    error_y: whiskers(
      items.map((plan) => plan.effect),
      COLOUR.whisker,
    ),
  });
  const traces = [
    {
      ...trace("No cheaper plan does as well", cheapest),
      mode: "lines+markers",
      line: { color: COLOUR.baseline },
      marker: { size: 8 },
    },
    {
      ...trace("Best plans", plans),
      mode: "markers+text",
      text: plans.map((_, rank) => rank + 1),
      textfont: { color: "#fff" },
      marker: { color: COLOUR.scenario, size: 19, line: { color: "#fff", width: 1 } },
    },
  ];
  const plot = chart("Cost against effect", 22).draw(traces, {
    showlegend: true,
    hovermode: "closest",
    xaxis: { title: axisTitle("Cost"), rangemode: "tozero" },
    yaxis: { title: axisTitle(`Effect on ${spaced(outcome)}`), rangemode: "tozero" },
  });
  plot.onpoint = ({ curveNumber, pointIndex }) =>
    open("ask", [cheapest, plans][curveNumber][pointIndex].scenario);
  return plot;
}
