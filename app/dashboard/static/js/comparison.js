// The scenarios that are set aside to be compared. Each dataset has a comparison of its own.

import { desk, keep, request, same, update } from "./state.js";

export const LETTERS = [..."ABCD"];

/** Whole requests, since each keeps its own model version. */
export const compared = () => desk().compared?.slice(0, LETTERS.length) ?? [];

export function setCompared(requests) {
  keep({ compared: requests });
  update();
}

/** Returns what to tell the user. */
export function addToComparison() {
  const others = compared();
  if (others.some((each) => same(each, request())))
    return "This scenario is already in the comparison.";
  if (others.length === LETTERS.length)
    return "The comparison holds four scenarios. Remove one there first.";
  setCompared([...others, request()]);
  return `Added to the comparison as ${LETTERS[others.length]}.`;
}
