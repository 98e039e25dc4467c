// The calendar to draw, in steps. What edits come to is the server's to say, so none is applied here.

/** Among many regions, a start so many of the grid's `lead`s after the last begins a new bar. */
const WAVE_GAP_LEADS = 2;

/** From the API's runs: each policy's spans, with a `region` each, in the order of their starts. */
export function spansByPolicy(grid, runs) {
  const spans = runs.flatMap(({ policy, regions, level, ...dates }) => {
    const [start, end] = [grid.holding(dates.start), grid.holding(dates.end)];
    return regions.map((region) => ({ policy, region, start, end, level }));
  });
  return Map.groupBy(
    spans.sort((a, b) => a.start - b.start),
    (span) => span.policy,
  );
}

export function within(spans = [], regions) {
  const chosen = new Set(regions);
  return spans.filter((span) => chosen.has(span.region));
}

/**
 * What can be dragged. In one region a bar is a span. In many it is a wave: `spans` that begin
 * from `start` to `lastStart`, drawn up to `end`, where it ends or `runsOn` into the next.
 */
export function barsOf(grid, spans, inOneRegion) {
  const gap = WAVE_GAP_LEADS * grid.lead;
  const bars = [];
  let reach = -Infinity;
  for (const span of spans) {
    let bar = bars.at(-1);
    if (span.start > reach || inOneRegion || span.start - bar.lastStart >= gap) {
      if (bar?.end >= span.start) Object.assign(bar, { end: span.start - 1, runsOn: true });
      bars.push((bar = { start: span.start, spans: [] }));
    }
    reach = Math.max(reach, span.end);
    Object.assign(bar, { lastStart: span.start, end: reach });
    bar.spans.push(span);
  }
  return bars;
}

/** For each step from `from` to `to`, how many of the spans hold it. */
export function coverage(spans, from, to) {
  const counts = new Int32Array(to - from + 2);
  for (const { start, end } of spans) {
    if (end < from || start > to) continue;
    counts[Math.max(start, from) - from] += 1;
    counts[Math.min(end, to) - from + 1] -= 1;
  }
  for (let step = 1; step < counts.length; step += 1) counts[step] += counts[step - 1];
  return counts.subarray(0, -1);
}
