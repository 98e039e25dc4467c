// From what was done to a bar, to edits. Each function returns the next list of edits.
// Moving what the last edit moved amends that edit, so that "and a week later?" stays one line.

import { within } from "./calendar.js";
import { dayOf, isoOf, plusDays } from "./lib/days.js";

const sameRegions = (edit, regions) => String(edit.regions ?? "") === String(regions ?? "");

/** The dates within which a bar's spans really begin: weeks are drawn whole. */
export function startsOf(world, bar) {
  const slack = Math.floor(world.stepDays / 2);
  return { start: isoOf(bar.start - slack), end: isoOf(bar.lastStart + slack) };
}

function lastOn(edits, { policy, regions }) {
  const last = edits.at(-1);
  return last?.policy === policy && sameRegions(last, regions) ? last : {};
}

/** With the last edit changed, or dropped if it no longer does anything. */
function amended(edits, change) {
  const edit = { ...edits.at(-1), ...change };
  return edit.days === 0 || edit.start > edit.end ? edits.slice(0, -1) : edits.with(-1, edit);
}

export function moveStart(world, edits, bar, days, keepLength) {
  const last = lastOn(edits, bar);
  const isOpen = bar.spans.every((span) => span.end === Infinity);
  const movedIt =
    last.op === "shift" &&
    (isOpen || Boolean(last.keep_length) === keepLength) &&
    dayOf(last.start) + last.days <= bar.start &&
    bar.lastStart <= dayOf(last.end) + last.days;
  if (movedIt) return amended(edits, { days: last.days + days });
  if (last.op === "add" && dayOf(last.start) === bar.start && bar.start === bar.lastStart) {
    const end = last.end && plusDays(last.end, keepLength ? days : 0);
    return amended(edits, { start: plusDays(last.start, days), end });
  }
  const { policy, regions } = bar;
  const keep_length = keepLength && !isOpen;
  return [...edits, { op: "shift", policy, regions, days, keep_length, ...startsOf(world, bar) }];
}

/** `end` is the bar's new last day. */
export function moveEnd(edits, bar, end) {
  const { policy, regions } = bar;
  const last = lastOn(edits, bar);
  if (last.op === "remove" && dayOf(last.start) === bar.end + 1) {
    return amended(edits, { start: isoOf(end + 1) });
  }
  if (last.op === "add" && dayOf(last.end) === bar.end) return amended(edits, { end: isoOf(end) });
  if (end < bar.end) {
    return [
      ...edits,
      { op: "remove", policy, regions, start: isoOf(end + 1), end: isoOf(bar.end) },
    ];
  }
  const start = isoOf(bar.end + 1);
  return [...edits, { op: "add", policy, regions: bar.lasting, start, end: isoOf(end) }];
}

export const removeBar = (edits, { policy, regions, start, end }) => [
  ...edits,
  { op: "remove", policy, regions, start: isoOf(start), end: isoOf(end) },
];

/**
 * The edits that trade two policies' first starts. A `reorder` names one order, and which policy
 * came first differs by region, so it may take two.
 */
export function swaps(calendar, policies, regions, dates) {
  const inRange = ({ start }) => !(start < dayOf(dates.start)) && !(start > dayOf(dates.end));
  const [one, other] = policies.map((policy) =>
    Map.groupBy(within(calendar(policy), regions).filter(inRange), (span) => span.region),
  );
  const orders = [
    [policies, 1],
    [policies.toReversed(), -1],
  ];
  return orders
    .map(([order, sign]) => {
      const lag = (region) => one.get(region)[0].start - other.get(region)?.[0].start;
      const where = [...one.keys()].filter((region) => Math.sign(lag(region)) === sign);
      return { op: "reorder", policies: order, regions: where.sort(), ...dates };
    })
    .filter((edit) => edit.regions.length);
}
