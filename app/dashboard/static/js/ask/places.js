// Where the effect falls: a map, if the regions have coordinates, and the largest effects as bars.

import { fill, h } from "../lib/dom.js";
import { intervalAt, scaled } from "../lib/intervals.js";
import { card, estimate, hint } from "../lib/widgets.js";
import { spaced, titled } from "../lib/words.js";
import { focusOn, state, update } from "../state.js";
import { mapLayout } from "./layout.js";
import { effectMap } from "./map.js";
import { factorOf, summaryOf, unit } from "./scale.js";

export function places() {
  const { world } = state;
  const layout = mapLayout(world.regions);
  const choose = (region) => {
    update(focusOn([region]));
    document.querySelector(".timeline").scrollIntoView({ block: "nearest" });
  };
  const map = layout && effectMap(world, layout, choose);
  const [title, units, bars] = [h("span", null, "Effect by region"), hint(), h("div")];
  const element = h(
    "div.columns.result",
    null,
    map && card(title, null, map.element),
    card(map ? "Most affected regions" : title, units, bars),
  );

  function show({ answer }) {
    const { region, population, edited, unanswerable, effect } = answer.regions[state.outcome];
    const rows = region.map((code, i) => {
      const interval = intervalAt(effect, i);
      return {
        ...scaled(interval, factorOf(answer, population[i])),
        region: code,
        name: world.nameOf(code),
        edited: edited[i],
        isSpillover: !edited[i] && interval.median !== 0,
        unanswerable: unanswerable[i],
      };
    });
    fill(title, `Effect on ${spaced(state.outcome)}${unit(answer)}, by region`);
    map?.show(rows);
    const byCode = new Map(rows.map((row) => [row.region, row]));
    const ranked = summaryOf(answer).most_affected.map((top) => ({
      ...byCode.get(top.region),
      figure: top.effect,
    }));
    fill(units, `${titled(state.outcome)}${unit(answer)}, with 90% intervals`);
    fill(bars, ranking(ranked));
  }
  return { element, show };
}

function ranking(rows) {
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
      estimate(row.figure),
    );
  return h("ol.ranking", null, rows.map(item));
}
