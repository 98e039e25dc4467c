// What to do: recommended plans on their front of cost against effect.

import { dateField, given } from "../ask/forms.js";
import { bestSupportedFirst } from "../example.js";
import { ask } from "../lib/api.js";
import { axisTitle, chart, COLOUR, literal, whiskers } from "../lib/chart.js";
import { dayOf, isoOf, period } from "../lib/days.js";
import { h } from "../lib/dom.js";
import { regionField, regionPicker } from "../lib/regions.js";
import { task } from "../lib/task.js";
import {
  badge,
  button,
  card,
  checkbox,
  estimate,
  field,
  form,
  heading,
  hint,
  input,
  named,
  placeholder,
  reasons,
  select,
  submit,
  table,
  weakest,
} from "../lib/widgets.js";
import { chance, counted, figure, listed, signed, spaced, titled } from "../lib/words.js";
import { open, question, state } from "../state.js";

const PRESELECTED = 4;
const PLAN_DAYS = 56;

export function plansView(lifetime) {
  const { world, scenario } = state;
  const picker = regionPicker(world, state.regions);
  const policies = bestSupportedFirst(world.card);
  const output = task(
    lifetime,
    placeholder("Choose the policies to consider and what each costs, and search."),
  );
  const today = scenario.as_of ? dayOf(scenario.as_of) : world.last;

  function search(data) {
    const candidates = data.getAll("candidate").map((row) => ({
      policy: policies[row].policy,
      cost_per_day: Number(data.get(`cost ${row}`)),
      shortest_days: Number(data.get(`shortest ${row}`)),
    }));
    const body = {
      ...question(),
      candidates,
      outcome: data.get("outcome"),
      regions: picker.value,
      budget: data.get("budget") ? Number(data.get("budget")) : undefined,
      start: given(data, "start"),
      end: given(data, "end"),
    };
    return output.run(async (options) =>
      candidates.length
        ? recommended(await ask("recommendations", body, options))
        : placeholder("Tick at least one policy."),
    );
  }

  const candidate = ({ policy, grade }, row) => {
    const rules = (label, min) => ({
      "aria-label": `${label}: ${spaced(policy)}`,
      required: true,
      min,
    });
    return [
      [
        checkbox(titled(policy), {
          name: "candidate",
          value: row,
          checked: row < PRESELECTED && grade !== "none",
        }),
        badge(grade),
      ],
      input("number", `cost ${row}`, 1, { ...rules("Cost", 0), step: "any" }),
      input("number", `shortest ${row}`, world.systems.length ? 1 : 14, rules("Shortest run", 1)),
    ];
  };
  const controls = form(
    "stack",
    search,
    h(
      "div.fields",
      null,
      field("Reduce", select("outcome", named(world.card.outcomes), state.outcome)),
      regionField(picker),
      dateField("From", "start", isoOf(today + 1)),
      dateField("Up to", "end", isoOf(today + PLAN_DAYS)),
      field(
        "Budget",
        input("number", "budget", null, { min: 0, step: "any", placeholder: "No limit" }),
      ),
      submit("Search for plans"),
    ),
    h(
      "div.scrolls.tall.candidates",
      null,
      table(["Policy", "Cost a day, per region", "Fewest days"], policies.map(candidate)),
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
    figure(plan.cost, 3),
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
      hint("Whiskers are 90% intervals. Click a point to open its plan in the editor."),
    ),
    card(
      "Best plans",
      null,
      table(["", ...headers], found.plans.map(ranked)),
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
        `${literal(titled(listed(plan.policies)))}<br>Cost ${figure(plan.cost, 3)}, effect ${signed(plan.effect.median)}`,
    ),
    hoverinfo: "text",
  });
  const traces = [
    {
      ...trace("No cheaper plan does as well", cheapest),
      mode: "lines+markers",
      line: { color: COLOUR.baseline },
      marker: { size: 8 },
      error_y: whiskers(
        cheapest.map((plan) => plan.effect),
        "median",
        COLOUR.observed,
      ),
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
