// Where the effect falls: a map, if the regions have coordinates, and the largest effects as bars.

import { fill, h } from "../lib/dom.js";
import { intervalAt, scaled } from "../lib/intervals.js";
import { card, estimate, hint } from "../lib/widgets.js";
import { spaced } from "../lib/words.js";
import { chooseRegions, state } from "../state.js";
import { mapLayout } from "./layout.js";
import { effectMap } from "./map.js";
import { factorFor, unit } from "./scale.js";

const RANKED = 12;

export function places() {
  const { world } = state;
  const layout = mapLayout(world.regions);
  const choose = (region) => {
    chooseRegions([region]);
    document.querySelector(".timeline").scrollIntoView({ block: "nearest" });
  };
  const map = layout && effectMap(world, layout, choose);
  const [title, bars] = [h("span", null, "Effect by region"), h("div")];
  const element = h(
    "div.columns.result",
    null,
    map && card(title, null, map.element),
    card(map ? "Most affected regions" : title, hint("With 90% intervals"), bars),
  );

  function show(answer) {
    const { region, population, edited, unanswerable, effect } = answer.regions[state.outcome];
    const rows = region.map((code, i) => {
      const interval = intervalAt(effect, i);
      return {
        ...scaled(interval, factorFor(population[i])),
        region: code,
        name: world.nameOf(code),
        edited: edited[i],
        isSpillover: !edited[i] && interval.median !== 0,
        unanswerable: unanswerable[i],
      };
    });
    fill(title, `Effect on ${spaced(state.outcome)}${unit()}, by region`);
    map?.show(rows);
    fill(bars, ranking(rows));
  }
  return { element, show };
}

function ranking(all) {
  const rows = all
    .filter((row) => row.median !== 0)
    .sort((a, b) => Math.abs(b.median) - Math.abs(a.median))
    .slice(0, RANKED);
  if (!rows.length) return hint("No region is affected.");
  const low = Math.min(0, ...rows.map((row) => row.lower));
  const high = Math.max(0, ...rows.map((row) => row.upper));
  const share = (size) => `${(100 * size) / (high - low)}%`;
  const between = (kind, a, b) =>
    h(`i.${kind}`, { style: { left: share(Math.min(a, b) - low), width: share(Math.abs(a - b)) } });
  const item = (row) =>
    h(
      "li",
      null,
      h(
        "span.name",
        { title: row.name },
        row.name,
        row.isSpillover && h("small", null, "spillover"),
      ),
      h(
        "span.gauge",
        null,
        between(row.median < 0 ? "fewer" : "more", 0, row.median),
        between("whisker", row.lower, row.upper),
        between("zero", 0, 0),
      ),
      estimate(row),
    );
  return h("ol.ranking", null, rows.map(item));
}
