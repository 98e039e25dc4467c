// The stored models and datasets, and who is asking.

import { get } from "./lib/api.js";
import { newestFirst } from "./lib/days.js";
import { bareName, spellings } from "./lib/words.js";
import { state } from "./state.js";

export async function loadCatalog(signal) {
  const [caller, models, datasets] = await Promise.all(
    ["me", "models", "datasets"].map((path) => get(path, signal)),
  );
  Object.assign(state, { caller, models, datasets: newestFirst(datasets) });
  for (const version of [...datasets, ...models])
    for (const [column, said] of Object.entries(version.spellings)) spellings.set(column, said);
  const { world } = state;
  const isStored = world && cardOf(world.card.model) && versionOf(world.question.dataset);
  if (!isStored) state.world = null;
}

const sameName = (a, b) => bareName(a).toLowerCase() === bareName(b).toLowerCase();

export const isQuick = (card) => card.options.effort === "quick";

export const cardOf = (model) => state.models.find((card) => card.model === model);

export const championOf = (name) =>
  state.models.find((card) => sameName(card.name, name) && card.champion);

export const versionOf = (dataset) => state.datasets.find((each) => each.dataset === dataset);

export const newestOf = (name) => state.datasets.find((each) => sameName(each.dataset, name));

/**
 * What a visitor opens on: the champion of the longest-standing name that has a fully trained one.
 * So a trial under a new name changes nobody's page.
 */
export function openingModel() {
  const champions = newestFirst(state.models)
    .reverse()
    .flatMap(({ name }) => championOf(name) ?? []);
  return champions.find((card) => !isQuick(card)) ?? champions[0] ?? state.models[0];
}

/** Whether a question to one model can be put to the other. */
export const areAlike = (a, b) =>
  sameName(a.dataset, b.dataset) &&
  String(a.policies.map(({ policy }) => policy)) === String(b.policies.map(({ policy }) => policy));
