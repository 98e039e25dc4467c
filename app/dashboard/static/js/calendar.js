// The calendar to draw: the recorded spans, with an answer's changes painted over them.
// What edits come to is the server's to say, so none is applied here.

import { dayOf } from "./lib/days.js";

/** Among many regions, a start this long after the one before begins a new bar. */
const WAVE_GAP_DAYS = 28;

/** A policy's spans by region, as known on the day `asOf` and held from there. */
export function recorded(world, policy, asOf) {
  const { first, stepDays } = world;
  // A week is on if most of its days are.
  const snapped = (day) => first + Math.round((day - first) / stepDays) * stepDays;
  const spans = new Map();
  for (const span of world.spans.get(policy) ?? []) {
    const start = Math.max(first, snapped(dayOf(span.start)));
    const end = span.end ? snapped(dayOf(span.end) + 1) - 1 : Infinity;
    if (start > Math.min(end, asOf)) continue;
    const held = { start, end: end >= asOf ? Infinity : end, level: span.level };
    spans.set(span.region, painted(spans.get(span.region), held));
  }
  return spans;
}

export const takesEffect = ({ kind }) => kind !== "none" && kind !== "clipped";

export function changed(world, spans, changes) {
  const result = new Map(spans);
  for (const change of changes) {
    const start = dayOf(change.start) - world.stepDays + 1;
    const run = { start, end: change.end ? dayOf(change.end) : Infinity, level: change.level };
    for (const region of change.regions) result.set(region, painted(result.get(region), run));
  }
  return result;
}

function painted(spans = [], run) {
  const pieces = [
    ...spans.map((span) => ({ ...span, end: Math.min(span.end, run.start - 1) })),
    { ...run },
    ...spans.map((span) => ({ ...span, start: Math.max(span.start, run.end + 1) })),
  ];
  const merged = [];
  for (const piece of pieces) {
    if (!piece.level || piece.start > piece.end || piece.start === Infinity) continue;
    const before = merged.at(-1);
    const joins =
      before?.end === piece.start - 1 && Math.abs(before.level / piece.level - 1) < 1e-6;
    if (joins) before.end = piece.end;
    else merged.push(piece);
  }
  return merged;
}

/** The spans in `regions`, by start, each with its `region`. */
export const within = (spans, regions) =>
  (regions ?? [...spans.keys()])
    .flatMap((region) => (spans.get(region) ?? []).map((span) => ({ ...span, region })))
    .sort((a, b) => a.start - b.start);

/**
 * What can be dragged. In one region a bar is a span. In many it is a wave: `spans` that begin
 * from `start` to `lastStart`, drawn up to `end`, where it ends or `runsOn` into the next.
 */
export function barsOf(spans, inOneRegion) {
  const bars = [];
  let reach = -Infinity;
  for (const span of spans) {
    let bar = bars.at(-1);
    if (span.start > reach || inOneRegion || span.start - bar.lastStart >= WAVE_GAP_DAYS) {
      if (bar?.end >= span.start) Object.assign(bar, { end: span.start - 1, runsOn: true });
      bars.push((bar = { start: span.start, spans: [] }));
    }
    reach = Math.max(reach, span.end);
    Object.assign(bar, { lastStart: span.start, end: reach });
    bar.spans.push(span);
  }
  return bars;
}

/** For each day from `from` to `to`, how many of the spans hold it. */
export function coverage(spans, from, to) {
  const counts = new Int32Array(to - from + 2);
  for (const { start, end } of spans) {
    if (end < from || start > to) continue;
    counts[Math.max(start, from) - from] += 1;
    counts[Math.min(end, to) - from + 1] -= 1;
  }
  for (let day = 1; day < counts.length; day += 1) counts[day] += counts[day - 1];
  return counts.subarray(0, -1);
}
