// What follows from the shape of the curves: the peak, a threshold, and growth.

import { form, givenNumber, numberField, submit } from "../lib/controls.js";
import { fill, h } from "../lib/dom.js";
import { figures } from "../lib/widgets.js";
import { spaced } from "../lib/words.js";
import { setScenario, state } from "../state.js";
import { summaryOf } from "./scale.js";

export const isAboutCurves = (key) =>
  /^(peak|days_above|probability_above|growth|reproduction)_/.test(key);

export function capacity() {
  const { card, grid } = state.world;
  const isEpidemic = card.dynamics === "contagion";
  const body = h("div.stack.tight");
  const { thresholds, generation_days } = state.scenario;
  const element = h(
    "details.capacity",
    { open: Boolean(thresholds ?? generation_days) },
    h("summary", null, isEpidemic ? "Peak, capacity and R" : "Peak and threshold"),
    body,
  );

  function apply(data) {
    const { scenario, outcome, charted } = state;
    const level = givenNumber(data, "threshold");
    const levels = Object.entries({ ...scenario.thresholds, [outcome]: level }).filter(
      ([, value]) => value !== undefined,
    );
    setScenario({
      ...scenario,
      thresholds: levels.length ? Object.fromEntries(levels) : undefined,
      generation_days: givenNumber(data, "generation_days"),
      // A threshold for one region's curves makes that region the one asked about.
      over: charted && level !== undefined ? [charted] : scenario.over,
    });
  }

  function show(answer) {
    const all = summaryOf(answer).figures;
    const { thresholds: levels, generation_days: days } = answer.request;
    const label = `Threshold: ${spaced(state.outcome)} in a ${grid.step}, in ${answer.question.over}`;
    fill(
      body,
      figures(Object.keys(all).flatMap((key) => (isAboutCurves(key) ? all[key] : []))),
      form(
        "controls",
        apply,
        numberField(label, "threshold", levels?.[state.outcome]),
        isEpidemic && numberField("Generation time in days, for R", "generation_days", days),
        submit("Show"),
      ),
    );
  }
  return { element, show };
}
