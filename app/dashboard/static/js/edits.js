// From what was done to a bar, to edits. Each function returns the next list of edits.
// Moving what the last edit moved amends that edit, so that "and a week later?" stays one line.

import { plusDays } from "./lib/days.js";
import { same } from "./state.js";

/** The dates that single out a bar's spans. A step is on if most of its days are. */
export function startsOf(grid, bar) {
  if (bar.isAlone) return { start: undefined, end: undefined };
  const slack = Math.floor(grid.daysIn(1) / 2);
  return {
    start: plusDays(grid.firstDay(bar.start), -slack),
    end: plusDays(grid.firstDay(bar.lastStart), slack),
  };
}

export const datesOf = (grid, start, end) => ({
  start: grid.firstDay(start),
  end: grid.lastDay(end),
});

function lastOn(edits, { policy, regions }) {
  const last = edits.at(-1);
  return last?.policy === policy && same(last.regions ?? null, regions) ? last : {};
}

/** With the last edit changed, or dropped if it no longer does anything. */
function amended(edits, change) {
  const edit = { ...edits.at(-1), ...change };
  const isEmpty = edit.days === 0 || (edit.end && edit.start > edit.end);
  return isEmpty ? edits.slice(0, -1) : edits.with(-1, edit);
}

export function moveStart(grid, edits, bar, steps, keepLength) {
  const last = lastOn(edits, bar);
  const isOpen = bar.spans.every((span) => span.end === Infinity);
  const moved = grid.stepsIn(last.days);
  const movedIt =
    last.op === "shift" &&
    (isOpen || Boolean(last.keep_length) === keepLength) &&
    (last.start || last.end
      ? last.start <= grid.firstDay(bar.start - moved) &&
        grid.firstDay(bar.lastStart - moved) <= last.end
      : bar.isAlone);
  if (movedIt) return amended(edits, { days: grid.daysIn(moved + steps) });
  if (last.op === "add" && grid.holding(last.start) === bar.start && bar.start === bar.lastStart) {
    const end = grid.holding(last.end) + (keepLength ? steps : 0);
    return amended(edits, datesOf(grid, bar.start + steps, end));
  }
  const { policy, regions } = bar;
  const how = { days: grid.daysIn(steps), keep_length: keepLength && !isOpen };
  return [...edits, { op: "shift", policy, regions, ...how, ...startsOf(grid, bar) }];
}

/** `end` is the bar's new last step. */
export function moveEnd(grid, edits, bar, end) {
  const { policy, regions } = bar;
  const last = lastOn(edits, bar);
  if (last.op === "remove" && last.start === grid.firstDay(bar.end + 1))
    return amended(edits, { start: grid.firstDay(end + 1) });
  if (last.op === "add" && grid.holding(last.end) === bar.end)
    return amended(edits, { end: grid.lastDay(end) });
  const edit =
    end < bar.end
      ? { op: "remove", regions, ...datesOf(grid, end + 1, bar.end) }
      : { op: "add", regions: bar.lasting, ...datesOf(grid, bar.end + 1, end) };
  return [...edits, { policy, ...edit }];
}

export const lifting = (grid, { policy, regions, start, end }) => ({
  op: "remove",
  policy,
  regions,
  ...datesOf(grid, start, end),
});
