// What to show of an answer, and the ways to hand it over.

import { addToComparison } from "../comparison.js";
import { file, query } from "../lib/api.js";
import { action, button, field, input, segments } from "../lib/controls.js";
import { h } from "../lib/dom.js";
import { dialog, save, toast } from "../lib/widgets.js";
import { outcomePicker } from "../pickers.js";
import { state, update } from "../state.js";
import { hasPopulations } from "./scale.js";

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
      download("Weekly quantiles (hubverse)", "-hubverse.csv", served("hubverse?format=csv")),
    ),
  );
  const actions = h(
    "fieldset.row",
    { "aria-label": "Hand over" },
    button("Add to comparison", () => toast(addToComparison())),
    button("Copy link", copyLink),
    menu,
    button(
      "Brief",
      action(() => showBrief(answer)),
      { class: "primary" },
    ),
  );
  const scales = [
    [false, "Totals"],
    [true, "Per 100,000"],
  ];
  const scale =
    hasPopulations(state.world) &&
    segments("Scale", scales, state.perCapita, (perCapita) => update({ perCapita }));
  return {
    element: h("div.toolbar", null, h("div.row", null, outcomePicker(), scale), actions),
    /** With no current answer, nothing can be handed over. */
    show(current) {
      answer = current;
      actions.disabled = !answer;
    },
  };
}

async function copyLink() {
  try {
    await navigator.clipboard.writeText(location.href);
    toast(`Link copied. It restores this scenario on ${state.world.card.model}.`);
  } catch {
    // A page served over plain HTTP has no clipboard.
    const link = input("text", "link", location.href, { readonly: true });
    dialog("Link to this scenario", field("Copy this address", link));
    link.select();
  }
}

async function showBrief({ id }) {
  const page = await file(`scenarios/${id}/brief?${query({ outcome: state.outcome })}`);
  const sandbox = "allow-same-origin allow-modals";
  const frame = h("iframe", { title: "Brief", sandbox, srcdoc: await page.text() });
  const actions = h(
    "div.row",
    null,
    button("Save as HTML", () => save(page, `brief-${id.slice(0, 8)}.html`), { class: "primary" }),
    button("Print", () => frame.contentWindow.print()),
  );
  dialog("Brief", actions, frame).classList.add("brief");
}
