// The worked example that a model opens on: its best supported policy, begun sooner.

import { barsOf, within } from "./calendar.js";
import { startsOf } from "./edits.js";
import { strength } from "./lib/grades.js";

/** A policy that so few regions took up is better described by their names. */
const NAMED = 3;

export function bestSupportedFirst({ policies, outcomes }) {
  const size = (card) =>
    Math.abs({ ...card.effect, ...card.effect_in_unit }[outcomes[0]]?.median ?? 0);
  return policies.toSorted((a, b) => strength(b.grade) - strength(a.grade) || size(b) - size(a));
}

/** In steps. It is at most about a twelfth of the record, so that a short one has room for it. */
export const usualShift = ({ grid, last }) =>
  Math.max(1, Math.min(grid.lead, Math.round(last / 12)));

/** A shift of the policy's largest wave. Null if it has none to move. */
export function sooner(world, policy, places) {
  const { grid } = world;
  const [steps, regions] = [usualShift(world), world.membersOf(places)];
  const movable = (span) => span.start - steps >= world.editable;
  const spans = within(world.recorded.get(policy), regions);
  const bars = barsOf(grid, spans.filter(movable), regions.length === 1);
  const [bar] = bars.sort((a, b) => b.spans.length - a.spans.length);
  if (!bar) return null;
  const adopters = [...new Set(bar.spans.map((span) => span.region))].sort();
  const isRare = !places && adopters.length <= NAMED && adopters.length < regions.length;
  return {
    op: "shift",
    policy,
    regions: isRare ? adopters : places,
    days: grid.daysIn(-steps),
    keep_length: bar.end === bar.start,
    ...startsOf(grid, { ...bar, isAlone: bar.spans.length === spans.length }),
  };
}

export function example(world) {
  const ranked = bestSupportedFirst(world.card);
  for (const { policy } of ranked) {
    const edit = sooner(world, policy, null);
    if (edit) return [edit];
  }
  return [{ op: "add", policy: ranked[0].policy, start: world.grid.firstDay(world.last + 1) }];
}
