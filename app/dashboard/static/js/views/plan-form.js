// The rules that a search for plans must keep to.

import { bestSupportedFirst } from "../example.js";
import {
  checkbox,
  dateField,
  field,
  form,
  given,
  input,
  named,
  select,
  submit,
} from "../lib/controls.js";
import { isoOf } from "../lib/days.js";
import { h } from "../lib/dom.js";
import { badge } from "../lib/grades.js";
import { regionField, regionPicker } from "../lib/regions.js";
import { hint } from "../lib/widgets.js";
import { titled } from "../lib/words.js";
import { lastKnown, state } from "../state.js";

const PRESELECTED = 4;
const PLAN_DAYS = 56;
const GOALS = [
  ["decrease", "Reduce"],
  ["increase", "Increase"],
];
const GROUPS = [..."ABCD"];

/** `onSearch` gets the fields of a recommendation's request. */
export function planForm(onSearch) {
  const { world } = state;
  const picker = regionPicker(world, state.regions);
  const policies = bestSupportedFirst(world.card);

  function search(data) {
    const rows = data.getAll("candidate");
    const members = (group) =>
      rows.filter((row) => data.get(`group ${row}`) === group).map((row) => policies[row].policy);
    return onSearch({
      goal: data.get("goal"),
      outcome: data.get("outcome"),
      start: given(data, "start"),
      end: given(data, "end"),
      regions: picker.value,
      budget: data.get("budget") ? Number(data.get("budget")) : undefined,
      candidates: rows.map((row) => ({
        policy: policies[row].policy,
        cost_per_day: Number(data.get(`cost ${row}`)),
        shortest_days: Number(data.get(`shortest ${row}`)),
        earliest_start: given(data, `earliest ${row}`),
      })),
      exclusive: GROUPS.map(members).filter((group) => group.length > 1),
    });
  }

  return form(
    "stack",
    search,
    h(
      "div.fields",
      null,
      field("Goal", select("goal", GOALS)),
      field("Outcome", select("outcome", named(world.card.outcomes), state.outcome)),
      dateField("From", "start", isoOf(lastKnown() + 1)),
      dateField("Up to", "end", isoOf(lastKnown() + PLAN_DAYS)),
      regionField(picker),
      field(
        "Budget",
        input("number", "budget", null, { min: 0, step: "any", placeholder: "No limit" }),
      ),
    ),
    h("div.scrolls.tall", null, policies.map(candidate)),
    hint(
      "Costs are in your own units, for each day in each region. ",
      "A plan adds no policy where another of its exclusive group is on.",
    ),
    submit("Search for plans"),
  );
}

/** A policy's rules show, and count, only while it is ticked. */
function candidate({ policy, grade }, row) {
  const checked = row < PRESELECTED && grade !== "none";
  const shortest = state.world.systems.length ? 1 : 14;
  const rules = h(
    "fieldset",
    { disabled: !checked, "aria-label": titled(policy) },
    field("Cost a day", input("number", `cost ${row}`, 1, { required: true, min: 0, step: "any" })),
    field("Fewest days", input("number", `shortest ${row}`, shortest, { required: true, min: 1 })),
    dateField("Not before", `earliest ${row}`),
    field("Exclusive group", select(`group ${row}`, [["", "None"], ...named(GROUPS)])),
  );
  const onchange = ({ target }) => (rules.disabled = !target.checked);
  const box = checkbox(titled(policy), { name: "candidate", value: row, checked, onchange });
  return h("div.candidate", null, h("div.row", null, box, badge(grade)), rules);
}
