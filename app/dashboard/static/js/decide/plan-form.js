// The rules that a search for plans must keep to.

import { COSTS } from "../ask/dialogs.js";
import { bestSupportedFirst } from "../example.js";
import { asOfField, givenDates, goalField, lastAsked, lastKnown } from "../inquiry.js";
import { lengthField, lengthIn } from "../lengths.js";
import {
  checkbox,
  dateField,
  field,
  given,
  givenNumber,
  named,
  numberField,
  select,
  submit,
} from "../lib/controls.js";
import { h } from "../lib/dom.js";
import { badge } from "../lib/grades.js";
import { regionField, regionPicker } from "../lib/regions.js";
import { hint } from "../lib/widgets.js";
import { titled } from "../lib/words.js";
import { state } from "../state.js";

/** Enough to make plans of, and few enough for a quick search. */
const PRESELECTED = 4;
/** Plans look ahead by this share of a usual window: eight weeks on daily data. */
const HORIZON = 2 / 3;
const GROUPS = [..."ABCD"];

function suggestion(policies) {
  const { world, outcome, regions } = state;
  const { grid } = world;
  const shortest_days = grid.daysIn(world.systems.length ? 1 : grid.lead);
  return {
    outcome,
    regions,
    start: grid.firstDay(lastKnown() + 1),
    end: grid.lastDay(lastKnown() + Math.round(HORIZON * grid.window)),
    candidates: policies
      .slice(0, PRESELECTED)
      .filter(({ grade }) => grade !== "none")
      .map(({ policy }) => ({ policy, cost_per_day: 1, shortest_days })),
  };
}

/** The `form`, and how to `read` the fields of a recommendation's request from it. */
export function planForm() {
  const { world } = state;
  const policies = bestSupportedFirst(world.card);
  const before = lastAsked() ?? suggestion(policies);
  const picker = regionPicker(world, before.regions);
  const costs = world.regions.every(({ population }) => population > 0) ? COSTS : COSTS.slice(0, 1);

  function read(data) {
    const rows = data.getAll("candidate");
    const members = (group) =>
      rows.filter((row) => data.get(`group ${row}`) === group).map((row) => policies[row].policy);
    return {
      goal: data.get("goal"),
      outcome: data.get("outcome"),
      ...givenDates(data),
      regions: picker.value,
      budget: givenNumber(data, "budget"),
      candidates: rows.map((row) => ({
        policy: policies[row].policy,
        cost_per_day: givenNumber(data, `cost_per_day ${row}`) ?? 0,
        cost_per_person_day: givenNumber(data, `cost_per_person_day ${row}`),
        shortest_days: lengthIn(data, `shortest ${row}`),
        earliest_start: given(data, `earliest ${row}`),
      })),
      exclusive: GROUPS.map(members).filter((group) => group.length > 1),
    };
  }

  /** A policy's rules show, and count, only while it is ticked. */
  function candidate({ policy, grade }, row) {
    const known = before.candidates.find((each) => each.policy === policy);
    const own = known ?? { cost_per_day: 1 };
    const group = GROUPS[before.exclusive?.findIndex((members) => members.includes(policy))];
    const rules = h(
      "fieldset",
      { disabled: !known, "aria-label": titled(policy) },
      costs.map(([key, label]) => numberField(label, `${key} ${row}`, own[key], { min: 0 })),
      lengthField("on at least", `shortest ${row}`, own.shortest_days, { min: 1 }),
      dateField("Not before", `earliest ${row}`, own.earliest_start),
      field("Exclusive group", select(`group ${row}`, [["", "None"], ...named(GROUPS)], group)),
    );
    const oninput = ({ target }) => (rules.disabled = !target.checked);
    const ticked = { name: "candidate", value: row, checked: Boolean(known), oninput };
    const head = h("div.row", null, checkbox(titled(policy), ticked), badge(grade));
    return h("div.candidate", null, head, rules);
  }

  const form = h(
    "form.stack",
    null,
    h(
      "div.fields",
      null,
      goalField(before.goal),
      field("Outcome", select("outcome", named(world.card.outcomes), before.outcome)),
      dateField("From", "start", before.start),
      dateField("Up to", "end", before.end),
      regionField(picker),
      numberField("Budget", "budget", before.budget, { min: 0, placeholder: "No limit" }),
      asOfField(lastAsked()),
    ),
    h("div.scrolls.tall", null, policies.map(candidate)),
    hint(
      "Costs are in your own units. ",
      "A plan never adds a policy where another in the same exclusive group is in force.",
    ),
    submit("Search for plans"),
  );
  return { form, read };
}
