// Forms for what a scenario holds beside its edits: what is counted, and what policies cost.

import { asOfField, givenDates } from "../inquiry.js";
import { dateField, form, givenNumber, numberField, submit } from "../lib/controls.js";
import { h } from "../lib/dom.js";
import { regionField, regionPicker } from "../lib/regions.js";
import { dialog, hint } from "../lib/widgets.js";
import { titled } from "../lib/words.js";
import { request, same, setScenario, state } from "../state.js";
import { preview } from "../world.js";

/**
 * A form whose data `read` turns into a value, of which `placed` makes a scenario. It stays open
 * with the server's reason if that is refused, and otherwise `onDone` gets the value.
 */
export function scenarioDialog(title, { read, placed = (value) => value, onDone }, ...children) {
  async function apply(data) {
    const value = read(data);
    await preview(request(placed(value)));
    if (!element.open) return;
    element.close();
    onDone(value);
  }
  const element = dialog(
    title,
    form("stack", apply, children, h("div.row", null, submit("Apply"))),
  );
}

export function windowDialog() {
  const { scenario, world } = state;
  const picker = regionPicker(world, scenario.over);
  const read = (data) => {
    // A threshold was set for the regions that were counted then.
    const thresholds = same(picker.value, scenario.over) ? scenario.thresholds : undefined;
    return { ...scenario, ...givenDates(data), thresholds, over: picker.value ?? undefined };
  };
  scenarioDialog(
    "What is counted",
    {
      read,
      onDone: (next) => setScenario(next, !same(next.over, scenario.over) && { charted: null }),
    },
    h(
      "div.fields",
      null,
      dateField("Count from", "start", scenario.start),
      dateField("Count up to", "end", scenario.end),
      hint(
        "If you leave these empty, the window follows the edits and lasts until their effect has shown.",
      ),
      regionField(picker, "Totals over"),
      asOfField(scenario),
      hint("After the last day of data that is used, the baseline is a forecast."),
    ),
  );
}

export const COSTS = [
  ["cost_per_day", "Daily cost per region"],
  ["cost_per_person_day", "Daily cost per person"],
];

export function costsDialog() {
  const { scenario, world } = state;
  const named = [...scenario.edits, ...(scenario.against ?? [])]
    .filter((edit) => edit.op !== "assume")
    .flatMap((edit) => edit.policy ?? edit.policies ?? world.policies);
  const policies = [...new Set(named)];
  const fieldsOf = (policy, row) => {
    const known = scenario.costs?.find((cost) => cost.policy === policy);
    const fields = COSTS.map(([key, label]) =>
      numberField(label, `${key} ${row}`, known?.[key] || null, { min: 0 }),
    );
    return h("fieldset.fields", null, h("legend", null, h("strong", null, titled(policy))), fields);
  };
  const read = (data) => {
    const costs = policies.flatMap((policy, row) => {
      const amounts = COSTS.map(([key]) => [key, givenNumber(data, `${key} ${row}`)]);
      return amounts.some(([, value]) => value) ? { policy, ...Object.fromEntries(amounts) } : [];
    });
    return { ...scenario, costs: costs.length ? costs : undefined };
  };
  scenarioDialog(
    "What the policies cost",
    { read, onDone: setScenario },
    hint(
      "Give prices in any currency. The answer then says what the scenario costs, in all and for each unit of the outcome avoided.",
    ),
    h("div.stack.scrolls", null, policies.map(fieldsOf)),
  );
}
