// What follows from the shape of the curves: the peak, a threshold, and growth.

import { form, givenNumber, numberField, submit } from "../lib/controls.js";
import { fill, h } from "../lib/dom.js";
import { figures } from "../lib/widgets.js";
import { spaced } from "../lib/words.js";
import { setScenario, state } from "../state.js";
import { summaryOf, whose } from "./scale.js";

export const isAboutCurves = (key) =>
  /^(peak|days_above|probability_above|growth|reproduction)_/.test(key);

export function capacity() {
  const { grid, isEpidemic } = state.world;
  const body = h("div.stack.tight");
  const { thresholds, generation_days } = state.scenario;
  const element = h(
    "details.capacity",
    { open: Boolean(thresholds ?? generation_days) },
    h("summary", null, isEpidemic ? "Peak, capacity and R" : "Peak and threshold"),
    body,
  );

  function apply(data, over) {
    const { scenario, outcome } = state;
    const level = givenNumber(data, "threshold");
    const levels = Object.entries({ ...scenario.thresholds, [outcome]: level }).filter(
      ([, value]) => value !== undefined,
    );
    setScenario({
      ...scenario,
      thresholds: levels.length ? Object.fromEntries(levels) : undefined,
      generation_days: givenNumber(data, "generation_days"),
      // A threshold for some regions' curves makes them the ones that are asked about.
      over: level === undefined ? scenario.over : (over ?? undefined),
    });
  }

  function show(answer) {
    const all = summaryOf(answer).figures;
    const { thresholds: levels, generation_days: days } = answer.request;
    const label = `Threshold: ${spaced(state.outcome)} in a ${grid.step}, in ${whose(answer)}`;
    fill(
      body,
      figures(Object.keys(all).flatMap((key) => (isAboutCurves(key) ? all[key] : []))),
      form(
        "controls",
        (data) => apply(data, answer.request.over),
        numberField(label, "threshold", levels?.[state.outcome]),
        isEpidemic && numberField("Generation time in days, for R", "generation_days", days),
        submit("Show"),
      ),
    );
  }
  return { element, show };
}
