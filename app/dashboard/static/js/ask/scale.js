// Totals, or rates per 100,000 people.

import { state } from "../state.js";

export const hasPopulations = (world) => world.regions.every(({ population }) => population > 0);

const isRate = () => state.perCapita && hasPopulations(state.world);

export const unit = () => (isRate() ? " per 100,000" : "");

export const factorFor = (population) => (isRate() ? 1e5 / population : 1);

/** For one region or, with null, for all together. */
export function factorIn(code) {
  const chosen = state.world.regions.filter(({ region }) => code === null || region === code);
  return factorFor(chosen.reduce((sum, { population }) => sum + population, 0));
}
