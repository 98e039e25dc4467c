// The answer in one sentence, with its evidence beside it.

import { fill, h } from "../lib/dom.js";
import { badge, estimate, facts, hint, reasons, worstFirst } from "../lib/widgets.js";
import { chance, describe, figure, percent, titled } from "../lib/words.js";
import { state } from "../state.js";
import { overallFactor, scaled, unit } from "./scale.js";

/** A scenario's edits in one line. */
export function gist({ edits }) {
  if (!edits.length) return "Leave every policy as it stands";
  const first = describe(edits[0], state.world.nameOf);
  return edits.length === 1 ? first : `${first}, and ${edits.length - 1} more`;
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
    const summary = answer.summary[state.outcome];
    fill(question, h("span", null, "What if we"), gist(answer.request));
    fill(sentence, summary.sentence);
    fill(totals, figures(summary, answer.regions[state.outcome].edited));
    fill(
      evidence,
      worstFirst(answer.evidence).map(graded),
      !answer.evidence.length && hint("Edit a policy to see how far the data supports the answer."),
    );
  }
  return { element, show };
}

function figures(summary, edited) {
  const factor = overallFactor();
  const total = (interval) => estimate(scaled(interval, factor), (value) => figure(value, 3));
  const moved = summary.effect.lower !== 0 || summary.effect.upper !== 0;
  const spills = edited.includes(true) && edited.includes(false);
  return facts([
    [`Baseline${unit()}`, total(summary.baseline)],
    ["Scenario", total(summary.scenario)],
    summary.relative_effect && ["Change", estimate(summary.relative_effect, percent)],
    unit() && [`Effect${unit()}`, estimate(scaled(summary.effect, factor))],
    spills && !unit() && ["In edited regions", estimate(summary.edited_regions)],
    spills && !unit() && ["Spillover", estimate(summary.spillover)],
    moved && ["Chance it is lower", h("strong", null, chance(summary.probability_of_decrease))],
  ]);
}

const graded = ({ policy, grade, reasons: sentences }, place, all) =>
  h(
    "details",
    { open: place === 0 && all.length < 3 },
    h("summary", null, badge(grade), h("strong", null, titled(policy))),
    reasons(sentences),
  );
