// A length of time in a form. It is typed in days, unless steps are months or longer.

import { givenNumber, numberField } from "./lib/controls.js";
import { titled } from "./lib/words.js";
import { state } from "./state.js";

export function lengthField(label, name, days, rules) {
  const { grid } = state.world;
  const value = grid.months && days ? grid.stepsIn(days) : days;
  const units = titled(`${grid.months ? grid.step : "day"}s`);
  return numberField(`${units} ${label}`, name, value, { step: 1, ...rules });
}

/** In days, as the API takes it. */
export function lengthIn(data, name) {
  const { grid } = state.world;
  const typed = givenNumber(data, name);
  return grid.months && typed ? grid.daysIn(typed) : typed;
}
