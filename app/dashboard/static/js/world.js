// A model with the data that it answers from: all that stays fixed while scenarios change.

import { get, query } from "./lib/api.js";
import { dayOf } from "./lib/days.js";

const alphabet = new Intl.Collator("en", { numeric: true });

export async function loadWorld({ model, dataset, system }, signal) {
  const card = await get(`models/${encodeURIComponent(model)}`, signal);
  const asked = { dataset: dataset ?? card.dataset, system };
  const [data, observed] = await Promise.all([
    get(`datasets/${encodeURIComponent(asked.dataset)}?${query({ system })}`, signal),
    observations(asked, signal),
  ]);
  const names = new Map(data.regions.map(({ region, name }) => [region, name ?? region]));
  const stepDays = data.step === "week" ? 7 : 1;
  const first = dayOf(data.first) - stepDays + 1;
  const reported = (_, step) => card.outcomes.some((name) => observed.values[name]?.[step] != null);
  return {
    card,
    observed,
    /** The fields that every question about it begins with. */
    question: { model: card.model, dataset: data.dataset, system: data.system ?? undefined },
    systems: data.systems,
    regions: data.regions,
    byName: data.regions.toSorted((a, b) =>
      alphabet.compare(names.get(a.region), names.get(b.region)),
    ),
    spans: Map.groupBy(data.spans, (span) => span.policy),
    hasLevels: data.spans.some((span) => span.level !== 1),
    policies: card.policies.map(({ policy }) => policy),
    nameOf: (region) => names.get(region) ?? region,
    stepDays,
    /** The first day of the first step. */
    first,
    /** The first day after the history that the model needs. */
    editable: first + card.history_steps * stepDays,
    /** The last day with an observation. */
    last: dayOf(observed.date.findLast(reported) ?? data.last),
  };
}

/** What was reported in one `region` or, without one, summed over all. */
export const observations = ({ dataset, system, region }, signal) =>
  get(`datasets/${encodeURIComponent(dataset)}/series?${query({ system, region })}`, signal);
