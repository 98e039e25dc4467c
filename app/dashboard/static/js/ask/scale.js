// Totals, or figures per 100,000 people.

import { counted } from "../lib/words.js";
import { state } from "../state.js";

const PEOPLE = 1e5;

/** The chosen outcome's summary, worded on the chosen scale if it can be. */
export function summaryOf(answer) {
  const summary = answer.summary[state.outcome];
  return { ...summary, ...(state.perCapita && summary.per_100k) };
}

export const isPerCapita = (answer) => Boolean(summaryOf(answer).population);

export const unit = (answer) => (isPerCapita(answer) ? " per 100,000" : "");

/** What turns a number into the chosen scale: for one region, or for all that the answer covers. */
export const factorOf = (answer, population = summaryOf(answer).population) =>
  isPerCapita(answer) ? PEOPLE / population : 1;

/** A label has no room for a long list of regions. */
export const whose = ({ request, over, question }) =>
  request.over?.length > 3 ? counted(over.length, "region") : question.over;
