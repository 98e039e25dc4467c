// The worked example that a model opens on: its best supported policy, begun sooner.

import { barsOf, recorded, within } from "./calendar.js";
import { startsOf } from "./edits.js";
import { isoOf, WINDOW_DAYS } from "./lib/days.js";
import { strength } from "./lib/grades.js";

export function bestSupportedFirst({ policies, outcomes }) {
  const size = (card) => Math.abs(card.effect[outcomes[0]]?.median ?? 0);
  return policies.toSorted((a, b) => strength(b.grade) - strength(a.grade) || size(b) - size(a));
}

/** Two weeks, or less in a short record. */
export const usualShift = ({ first, last, stepDays }) =>
  stepDays * Math.max(1, Math.min(14 / stepDays, Math.round((last - first) / stepDays / 12)));

/** A shift of the policy's largest wave, with the window's end. Null if it has none to move. */
export function sooner(world, policy, regions) {
  const days = usualShift(world);
  const movable = (span) => span.start - days >= world.editable;
  const spans = within(recorded(world, policy, world.last), regions).filter(movable);
  const bars = barsOf(spans, (regions ?? world.regions).length === 1);
  const [bar] = bars.sort((a, b) => b.spans.length - a.spans.length);
  if (!bar) return null;
  const isPulse = bar.end - bar.start < world.stepDays;
  const edit = { op: "shift", policy, regions, days: -days, keep_length: isPulse };
  const middle = bar.spans[bar.spans.length >> 1].start;
  const enough = Math.min(middle + WINDOW_DAYS, bar.start + 2 * WINDOW_DAYS) - 1;
  const end = Math.min(enough, Math.max(world.last, bar.start + days - 1));
  return { edits: [{ ...edit, ...startsOf(world, bar) }], end: isoOf(end) };
}

export function example(world) {
  const ranked = bestSupportedFirst(world.card);
  for (const { policy } of ranked) {
    const scenario = sooner(world, policy, null);
    if (scenario) return scenario;
  }
  return { edits: [{ op: "add", policy: ranked[0].policy, start: isoOf(world.last + 1) }] };
}
