// The answer in one sentence, with its evidence beside it.

import { fill, h } from "../lib/dom.js";
import { badge, worstFirst } from "../lib/grades.js";
import { scaled } from "../lib/intervals.js";
import { estimate, facts, hint, reasons } from "../lib/widgets.js";
import { amount, chance, counted, describe, percent, titled } from "../lib/words.js";
import { state } from "../state.js";
import { factorIn, unit } from "./scale.js";

/** A scenario's edits in one line. */
export function gist({ edits }) {
  if (!edits.length) return "Leave every policy as it stands";
  const first = describe(edits[0], state.world.nameOf);
  return edits.length === 1 ? first : `${first}, and ${counted(edits.length - 1, "more edit")}`;
}

export function headline() {
  const question = h("p.question");
  const sentence = h("h1", { "aria-live": "polite" }, "Working out the answer…");
  const totals = h("div");
  const evidence = h("aside.evidence", { "aria-label": "Evidence", tabindex: 0 });
  const element = h(
    "section.headline.result",
    null,
    h("div", null, question, sentence, totals),
    evidence,
  );

  function show(answer) {
    fill(question, h("span", null, "What if we"), gist(answer.request));
    fill(sentence, answer.summary[state.outcome].sentence);
    fill(totals, figures(answer));
    fill(
      evidence,
      worstFirst(answer.evidence).map(graded),
      !answer.evidence.length && hint("Edit a policy to see how far the data supports the answer."),
    );
  }
  return { element, show };
}

/** Nothing when there is no effect. A declared direction settles it in advance, so that is said. */
export function chanceOfDecrease({ summary, notes }) {
  const { effect, probability_of_decrease: share } = summary[state.outcome];
  const declared =
    notes.some(({ kind }) => kind === "direction") && h("small", null, "given the declaration");
  return (
    effect.lower < effect.upper &&
    h("span.estimate", null, h("strong", null, chance(share)), declared)
  );
}

function figures(answer) {
  const summary = answer.summary[state.outcome];
  const { edited } = answer.regions[state.outcome];
  const factor = factorIn(null);
  const total = (interval) => estimate(scaled(interval, factor), amount);
  const odds = chanceOfDecrease(answer);
  const spills = edited.includes(true) && edited.includes(false);
  return facts([
    [`Baseline${unit()}`, total(summary.baseline)],
    [`Scenario${unit()}`, total(summary.scenario)],
    summary.relative_effect && ["Change", estimate(summary.relative_effect, percent)],
    unit() && [`Effect${unit()}`, estimate(scaled(summary.effect, factor))],
    spills && !unit() && ["In edited regions", estimate(summary.edited_regions)],
    spills && !unit() && ["Spillover", estimate(summary.spillover)],
    odds && ["Chance it is lower", odds],
  ]);
}

const graded = ({ policy, grade, reasons: sentences }, place, all) =>
  h(
    "details",
    { open: place === 0 && all.length < 3 },
    h("summary", null, badge(grade), h("strong", null, titled(policy))),
    reasons(sentences),
  );
