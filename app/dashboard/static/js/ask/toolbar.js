// What to show of an answer, and the ways to hand it over.

import { linkButton } from "../address.js";
import { briefButton } from "../brief.js";
import { addToComparison } from "../comparison.js";
import { action, button, segments } from "../lib/controls.js";
import { h } from "../lib/dom.js";
import { file } from "../lib/jobs.js";
import { save, toast } from "../lib/widgets.js";
import { outcomePicker } from "../pickers.js";
import { state, update } from "../state.js";
import { isPerCapita } from "./scale.js";

const SCALES = [
  [false, "Totals"],
  [true, "Per 100,000"],
];

export function toolbar(plots) {
  let answer;
  const download = (label, name, make) =>
    button(
      label,
      action(async () => {
        const stem = `whatif-${answer.id.slice(0, 8)}`;
        save(await make(), `${stem}${name}`);
        menu.open = false;
      }),
    );
  const served = (path) => () => file(`scenarios/${answer.id}/${path}`);
  const menu = h(
    "details.menu",
    null,
    h("summary", null, "Download"),
    h(
      "div.panel.right.list",
      null,
      download("Table (CSV)", ".csv", served("table?format=csv")),
      download("Table (xlsx)", ".xlsx", served("table?format=xlsx")),
      download("Chart (PNG)", ".png", plots.png),
      !state.world.grid.months &&
        download("Weekly quantiles (hubverse)", "-hubverse.csv", served("hubverse?format=csv")),
    ),
  );
  const actions = h(
    "fieldset.row",
    { "aria-label": "Hand over" },
    button("Add to comparison", () => toast(addToComparison())),
    linkButton(),
    menu,
    briefButton("scenarios", () => ({ id: answer.id, per_100k: isPerCapita(answer) })),
  );
  const scale = segments("Scale", SCALES, state.perCapita, (perCapita) => update({ perCapita }));
  scale.hidden = true;
  return {
    element: h("div.toolbar", null, h("div.row", null, outcomePicker(), scale), actions),
    show(answered) {
      ({ answer } = answered);
      scale.hidden = !answer.summary[state.outcome].per_100k;
    },
    /** With no current answer, nothing can be handed over. */
    enable: (isCurrent) => (actions.disabled = !isCurrent),
  };
}
