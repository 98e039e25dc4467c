// Totals, or rates per 100,000 people.

import { state } from "../state.js";

export const hasPopulations = (world) => world.regions.every(({ population }) => population > 0);

const isRate = () => state.perCapita && hasPopulations(state.world);

export const unit = () => (isRate() ? " per 100,000" : "");

export const factorFor = (population) => (isRate() ? 1e5 / population : 1);

export const overallFactor = () =>
  factorFor(state.world.regions.reduce((sum, { population }) => sum + population, 0));

/** An interval, or a band of them, times a factor. */
export function scaled({ median, lower, upper }, factor) {
  const times = (value) => (Array.isArray(value) ? value.map(times) : value * factor);
  return { median: times(median), lower: times(lower), upper: times(upper) };
}
