// Where each region goes on the map.

/** With more regions than this, tiles would be too small to label, and dots take their place. */
const MOST_TILES = 120;
const CELLS_PER_TILE = 1.75;
/** Places are drawn in towards the middle by this factor, so that tiles leave few gaps. */
const HUDDLE = 0.87;

/** `points` in units of one tile or dot, and their `box`. Null without coordinates. */
export function mapLayout(regions) {
  const located = regions.filter(({ lat, lon }) => lat !== null && lon !== null);
  if (located.length < 2) return null;
  const points = projected(located);
  const layout = located.length <= MOST_TILES ? tiles(points) : dots(points);
  const [xs, ys] = ["x", "y"].map((axis) => spread(layout.points, axis, 0).sorted);
  return { ...layout, box: [xs[0], ys[0], xs.at(-1) - xs[0] + 1, ys.at(-1) - ys[0] + 1] };
}

/** Centred on the mean longitude, so that the date line splits nothing. */
function projected(regions) {
  const radians = Math.PI / 180;
  const mean = (of) => regions.reduce((sum, region) => sum + of(region), 0) / regions.length;
  const [sin, cos] = [Math.sin, Math.cos].map((f) => mean(({ lon }) => f(lon * radians)));
  const centre = Math.atan2(sin, cos) / radians;
  const squeeze = Math.cos(mean(({ lat }) => lat) * radians);
  return regions.map(({ region, lat, lon }) => ({
    region,
    x: (((lon - centre + 540) % 360) - 180) * squeeze,
    y: -lat,
  }));
}

/** One coordinate, sorted, and its range without the outermost `share` at each end. */
function spread(points, axis, share) {
  const sorted = points.map((point) => point[axis]).sort((a, b) => a - b);
  const skipped = Math.floor(share * sorted.length);
  const low = sorted[skipped];
  return { sorted, low, size: sorted.at(-1 - skipped) - low || 1 };
}

function dots(points) {
  const [across, down] = ["x", "y"].map((axis) => spread(points, axis, 0));
  const unit = Math.max(across.size, down.size) / (1.15 * Math.sqrt(points.length));
  const place = ({ region, x, y }) => ({
    region,
    x: (x - across.low) / unit,
    y: (y - down.low) / unit,
  });
  return { points: points.map(place), isTiled: false };
}

/** A cell each, as near to the region's place as swapping two cells at a time can bring it. */
function tiles(points) {
  const [across, down] = ["x", "y"].map((axis) => spread(points, axis, 0.04));
  const shape = Math.min(1.5, Math.max(0.7, across.size / down.size));
  const width = Math.ceil(Math.sqrt(CELLS_PER_TILE * points.length * shape));
  const height = Math.ceil((CELLS_PER_TILE * points.length) / width);
  // Ranks open up crowded parts, and true distances keep the outline.
  const share = (value, { sorted, low, size }) =>
    0.5 + (HUDDLE * (sorted.indexOf(value) / (sorted.length - 1) + (value - low) / size - 1)) / 2;
  const cells = points.map(({ region, x, y }) => ({
    region,
    x: share(x, across) * (width - 1),
    y: share(y, down) * (height - 1),
  }));
  cells.length = width * height;
  const at = (cell) => ({ x: cell % width, y: Math.floor(cell / width) });
  const cost = (point, cell) =>
    point ? (point.x - (cell % width)) ** 2 + (point.y - Math.floor(cell / width)) ** 2 : 0;
  for (let improved = true; improved;) {
    improved = false;
    for (let a = 0; a < cells.length; a += 1) {
      for (let b = 0; b < a; b += 1) {
        const gain = cost(cells[a], a) + cost(cells[b], b) - cost(cells[a], b) - cost(cells[b], a);
        if (gain < 1e-9) continue;
        [cells[a], cells[b]] = [cells[b], cells[a]];
        improved = true;
      }
    }
  }
  const placed = cells.flatMap((point, cell) =>
    point ? { region: point.region, ...at(cell) } : [],
  );
  return { points: placed, isTiled: true };
}
