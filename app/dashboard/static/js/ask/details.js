// What the edits changed, and what the numbers rest on.

import { fill, h } from "../lib/dom.js";
import { card, footnotes, hint, reasons } from "../lib/widgets.js";
import { titled } from "../lib/words.js";

const LISTED = 200;

export function details() {
  const [changes, notes] = [h("div.scrolls", { tabindex: 0 }), h("div.stack.tight")];
  const element = h(
    "div.columns.result",
    null,
    card("What the edits changed", null, changes),
    card("What the numbers rest on", null, notes),
  );

  function show({ answer }) {
    const more = answer.changes.length - LISTED;
    fill(
      changes,
      reasons(answer.changes.slice(0, LISTED).map((change) => titled(change.description))),
      more > 0 && hint(`And ${more.toLocaleString("en")} more.`),
      !answer.changes.length && hint("The calendar is as recorded."),
    );
    fill(
      notes,
      reasons([
        `Figures are for ${answer.question.over}, from ${answer.question.period}.`,
        ...answer.assumptions,
        ...footnotes(answer),
      ]),
      hint(`Model ${answer.model} · Dataset ${answer.dataset}`),
    );
  }
  return { element, show };
}
