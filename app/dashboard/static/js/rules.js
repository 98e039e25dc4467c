// The fields of a rule, which the editor and Timing share.

import { lengthField, lengthIn } from "./lengths.js";
import { field, givenNumber, named, numberField, select } from "./lib/controls.js";
import { state } from "./state.js";

export const THRESHOLDS = { on_above: "On above", off_below: "Off below" };

/** What a threshold is measured in. */
export function thresholdUnits() {
  const { months, step } = state.world.grid;
  return (
    `Each region follows its own figure. A count is per 100,000 people in a ${months ? step : "week"}, ` +
    "and any other outcome is in its own unit."
  );
}

export const thresholdField = (name, rule) =>
  numberField(THRESHOLDS[name], name, rule[name], { required: true });

export const levelField = ({ level }) =>
  (state.world.hasLevels || Boolean(level)) &&
  numberField("Level", "level", level, { min: 0, placeholder: "Usual" });

export const ruleFields = (rule, threshold = (name) => thresholdField(name, rule)) => [
  field("Outcome to watch", select("outcome", named(state.world.card.outcomes), rule.outcome)),
  Object.keys(THRESHOLDS).map(threshold),
  lengthField("on at least", "shortest_days", rule.shortest_days, { min: 0 }),
  levelField(rule),
];

export const ruleIn = (data) => ({
  outcome: data.get("outcome"),
  on_above: givenNumber(data, "on_above"),
  off_below: givenNumber(data, "off_below"),
  shortest_days: lengthIn(data, "shortest_days") || undefined,
  level: givenNumber(data, "level"),
});
