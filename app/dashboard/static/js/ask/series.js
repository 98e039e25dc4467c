// The numbers behind the curves, for all regions together or for one.

import { file, query } from "../lib/api.js";
import { bandOf } from "../lib/intervals.js";
import { observations } from "../world.js";

export const overallSeries = (world, answer) => ({
  region: null,
  observed: world.observed,
  byOutcome: answer.series,
});

/** Bounds cannot be summed over dates, so a region has an effect by date and no cumulative one. */
export async function regionSeries(world, answer, region, signal) {
  const [json, observed] = await Promise.all([
    file(`scenarios/${answer.id}/table?${query({ format: "json", region })}`, signal),
    observations({ ...world.question, region }, signal),
  ]);
  const all = JSON.parse(await json.text());
  const byOutcome = {};
  for (const [outcome, rows] of Map.groupBy(all, (row) => row.outcome)) {
    byOutcome[outcome] = {
      date: rows.map((row) => row.date),
      baseline: bandOf(rows, "baseline"),
      scenario: bandOf(rows, "scenario"),
      effect: bandOf(rows, "effect"),
    };
  }
  return { region, observed, byOutcome };
}
