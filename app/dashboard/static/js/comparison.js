// The scenarios that are set aside to be compared.

import { bareName } from "./lib/words.js";
import { MOST_COMPARED, request, sameRequest, state, update } from "./state.js";

export const LETTERS = "ABCD";

/** Scenarios can be compared across model versions, but only on the same data. */
const subject = ({ dataset, system }) => JSON.stringify([bareName(dataset), system]);

export const comparable = () =>
  state.compared.filter((each) => subject(each) === subject(request()));

/** Returns what to tell the user. */
export function addToComparison() {
  const others = comparable();
  if (others.some((each) => sameRequest(each, request())))
    return "This scenario is already in the comparison.";
  if (others.length === MOST_COMPARED)
    return "The comparison holds four scenarios. Remove one there first.";
  update({ compared: [...others, request()] });
  return `Added to the comparison as ${LETTERS[others.length]}.`;
}
