// A model with the data that it answers from: all that stays fixed while scenarios change.

import { spansByPolicy } from "./calendar.js";
import { get, query, send } from "./lib/api.js";
import { timeGrid } from "./lib/grid.js";

const alphabet = new Intl.Collator("en", { numeric: true });

export async function loadWorld({ model, dataset, system }, signal) {
  const card = await get(`models/${encodeURIComponent(model)}`, signal);
  const path = `datasets/${encodeURIComponent(dataset ?? card.dataset)}?${query({ system })}`;
  const data = await get(path, signal);
  const question = { model: card.model, dataset: data.dataset, system: data.system ?? undefined };
  const unedited = await preview(question, signal);
  const grid = timeGrid(data);
  const names = new Map(data.regions.map(({ region, name }) => [region, name ?? region]));
  const groups = new Map(Object.entries(data.groups ?? {}));
  const nameOf = (region) => names.get(region) ?? region;
  const byName = (codes) => [...codes].sort((a, b) => alphabet.compare(nameOf(a), nameOf(b)));
  return {
    card,
    grid,
    isEpidemic: card.dynamics === "contagion",
    /** The fields that every question about it begins with. */
    question,
    systems: data.systems,
    regions: data.regions,
    groups: byName(groups.keys()),
    /** What can be chosen: the groups, and then the regions. */
    places: [...new Set([...byName(groups.keys()), ...byName(names.keys())])],
    nameOf,
    knows: (place) => names.has(place) || groups.has(place),
    /** The regions of some places or, with null, all. */
    membersOf: (places) => [
      ...new Set(places?.flatMap((place) => groups.get(place) ?? place) ?? names.keys()),
    ],
    policies: card.policies.map(({ policy }) => policy),
    recorded: spansByPolicy(grid, unedited.calendar.baseline),
    hasLevels: unedited.calendar.baseline.some((run) => run.level !== 1),
    /** The first step after the history that the model needs. */
    editable: card.history_steps,
    /** The last step with an observation. */
    last: grid.holding(unedited.as_of),
  };
}

/** What a request comes to, in words and as a calendar, without solving it. */
export const preview = (body, signal) => send("POST", "scenarios/preview", { body, signal });

/** What was reported in some `region`s together or, without any, in all. */
export const observations = ({ dataset, system, region }, signal) =>
  get(`datasets/${encodeURIComponent(dataset)}/series?${query({ system, region })}`, signal);

/** The window that holds those of some previews. */
export const windowOf = (outlines) => ({
  start: outlines.map(({ start }) => start).sort()[0],
  end: outlines
    .map(({ end }) => end)
    .sort()
    .at(-1),
});
