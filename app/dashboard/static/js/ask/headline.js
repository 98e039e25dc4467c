// The answer in one sentence, with its cautions under it and its evidence beside it.

import { button } from "../lib/controls.js";
import { fill, h } from "../lib/dom.js";
import { badge, worstFirst } from "../lib/grades.js";
import { bearingOn, cautions, figures, hint, reasons, sentences } from "../lib/widgets.js";
import { titled } from "../lib/words.js";
import { setScenario, state } from "../state.js";
import { isAboutCurves } from "./capacity.js";
import { summaryOf } from "./scale.js";

const IN_THE_SENTENCE = ["effect", "edited_regions", "timing", "credited"];

export function headline() {
  const question = h("p.question");
  const sentence = h("h1", { "aria-live": "polite" }, "Working out the answer…");
  const below = h("div.stack.tight");
  const evidence = h("aside.evidence", { "aria-label": "Evidence", tabindex: 0 });
  const element = h(
    "section.headline.result",
    null,
    h("div", null, question, sentence, below),
    evidence,
  );

  function show({ answer }) {
    const summary = summaryOf(answer);
    const lead = state.scenario.isExample ? "An example: what if we" : "What if we";
    fill(question, h("span", null, lead), answer.question.text);
    fill(sentence, sentences(summary.sentence));
    fill(
      below,
      answer.rules?.map((rule) => h("p", null, rule.sentence)),
      cautions(bearingOn(answer.cautions, state.outcome), remedy),
      figures(leading(summary)),
    );
    fill(
      evidence,
      answer.evidence.length > 1 && h("p", null, badge(summary.grade), "for the edits together"),
      worstFirst(answer.evidence, state.outcome).map(graded),
      !answer.evidence.length && hint("Edit a policy to see how far the data supports the answer."),
    );
  }
  return { element, show };
}

/** The figures that neither the sentence nor the chart gives. */
const leading = ({ figures: all }) =>
  Object.keys(all).flatMap((key) =>
    IN_THE_SENTENCE.includes(key) || isAboutCurves(key) ? [] : all[key],
  );

function remedy({ kind }) {
  const { start, end, ...rest } = state.scenario;
  const free = () => setScenario(rest);
  return (
    ["after_window", "window"].includes(kind) &&
    Boolean(start ?? end) &&
    button("Let the window follow the edits", free, { class: "link" })
  );
}

const graded = ({ policy, grade, reasons: why }, place, all) =>
  h(
    "details",
    { open: place === 0 && all.length < 3 },
    h("summary", null, badge(grade), h("strong", null, titled(policy))),
    reasons(why),
  );
