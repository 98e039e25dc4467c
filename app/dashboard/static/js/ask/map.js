// Effects on a map. Its colours step by factors of three, so that spillover shows beside them.

import { fill, h, svg } from "../lib/dom.js";
import { isUnclear } from "../lib/intervals.js";
import { hint } from "../lib/widgets.js";
import { counted, UNANSWERABLE, withBounds } from "../lib/words.js";

const FEWER = ["#dbf0ec", "#b8e2db", "#8ccdc3", "#5db3a8", "#1f7f76", "#01504a"];
const MORE = ["#faefd4", "#f2dba6", "#e7c27c", "#d9a557", "#a8621b", "#6f3c08"];
const NEITHER = "#f1f3f5";

export function effectMap(world, layout, onChoose) {
  const { points, box, isTiled } = layout;
  const marks = new Map(points.map((point) => [point.region, (isTiled ? tile : dot)(point)]));
  const regionOf = ({ target }) => target.closest("[data-region]")?.dataset.region;
  const reading = h("p.hint.reading");
  const legend = h("div.legend");
  let effects;

  function read(event) {
    const effect = effects?.get(regionOf(event));
    if (!effect)
      return fill(
        reading,
        "Point at a region for its effect. Click it for its calendar and its curves.",
      );
    const size = effect.unanswerable ? UNANSWERABLE : withBounds(effect);
    return fill(
      reading,
      h("strong", null, effect.name),
      `: ${size}`,
      effect.isSpillover && ", all spillover",
    );
  }

  const picture = svg(
    "svg.map",
    {
      viewBox: box.join(" "),
      role: "img",
      "aria-label": "Map of effects by region",
      onpointerover: read,
      onclick: (event) => regionOf(event) && onChoose(regionOf(event)),
    },
    svg(
      "defs",
      null,
      [...FEWER, ...MORE].map((colour) => hatching(colour, isTiled ? 16 : 0.3)),
    ),
    [...marks.values()],
  );
  const lacking = world.regions.length - points.length;
  const unplaced =
    lacking > 0 &&
    hint(`Not shown, because coordinates are missing: ${counted(lacking, "region")}.`);

  function show(rows) {
    effects = new Map(rows.map((row) => [row.region, row]));
    const steps = stepsUpTo(rows.reduce((most, row) => Math.max(most, Math.abs(row.median)), 0));
    for (const [region, mark] of marks) {
      const effect = effects.get(region);
      const { median, edited } = effect;
      const step = steps.findLastIndex((least) => Math.abs(median) >= least);
      const colour = (median < 0 ? FEWER : MORE)[step];
      mark.setAttribute(
        "fill",
        colour && isUnclear(effect) ? `url(#${hatched(colour)})` : (colour ?? NEITHER),
      );
      mark.classList.toggle("dark", step >= 4);
      mark.classList.toggle("edited", edited);
    }
    const swatch = (colour, text) =>
      h("span", null, h("i", { style: { background: colour } }), text);
    const side = (colours, sign) =>
      rows.some((row) => sign * row.median >= steps[0])
        ? steps.map((least, i) => swatch(colours[i], short(sign * least)))
        : [];
    fill(
      legend,
      h("div.steps", null, side(FEWER, -1).reverse(), swatch(NEITHER, "≈ 0"), side(MORE, 1)),
      h("span.key", null, h("i.outlined"), "Edited. Colour elsewhere is spillover."),
      rows.some(isUnclear) && h("span.key", null, h("i.hatched"), "Could be a rise or a fall"),
    );
    read({ target: picture });
  }
  return { element: h("div.stack.tight", null, picture, legend, reading, unplaced), show };
}

const hatched = (colour) => `hatched-${colour.slice(1)}`;

/** `size` is the distance between stripes, in a mark's own units. */
const hatching = (colour, size) =>
  svg(
    "pattern",
    {
      id: hatched(colour),
      width: size,
      height: size,
      patternUnits: "userSpaceOnUse",
      patternTransform: "rotate(45)",
    },
    svg("rect", { width: size, height: size, fill: colour }),
    svg("rect", { width: size / 4, height: size, fill: "#fff", opacity: 0.55 }),
  );

const tile = ({ region, x, y }) =>
  svg(
    "g",
    { "data-region": region, transform: `translate(${x} ${y}) scale(0.01)` },
    svg("rect", { x: 5, y: 5, width: 90, height: 90, rx: 12 }),
    svg("text", { x: 50, y: 60 }, region.length > 4 ? `${region.slice(0, 3)}.` : region),
  );

const dot = ({ region, x, y }) =>
  svg("circle", { "data-region": region, cx: x + 0.5, cy: y + 0.5, r: 0.45 });

/** The six values of the series 1, 3, 10, 30... that lie just under the largest effect. */
function stepsUpTo(largest) {
  if (!largest) return [];
  const nth = (n) => (n % 2 ? 3 : 1) * 10 ** Math.floor(n / 2);
  let top = Math.floor(2 * Math.log10(largest)) + 1;
  while (nth(top) > largest) top -= 1;
  return [5, 4, 3, 2, 1, 0].map((back) => nth(top - back));
}

const compact = new Intl.NumberFormat("en", {
  notation: "compact",
  maximumSignificantDigits: 1,
  signDisplay: "always",
});

const short = (value) => compact.format(value).replace("-", "−").replace("K", "k");
