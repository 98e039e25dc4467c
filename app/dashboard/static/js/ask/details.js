// What the edits came to, and what the numbers rest on.

import { longDate, period } from "../lib/days.js";
import { fill, h } from "../lib/dom.js";
import { card, hint, reasons } from "../lib/widgets.js";
import { titled } from "../lib/words.js";

const LISTED = 200;

export function details() {
  const [changes, notes] = [h("div.scrolls", { tabindex: 0 }), h("div.stack.tight")];
  const element = h(
    "div.columns.result",
    null,
    card("What the edits came to", null, changes),
    card("What the numbers rest on", null, notes),
  );

  function show(answer) {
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
        `Totals are over all regions, from ${period(answer.start, answer.end)}.`,
        `The baseline is what was reported, up to ${longDate(answer.as_of)}.`,
        "Each figure is a median of its own, so they need not add up.",
        "The scenario differs only by the edits: no other policy reacts to them.",
        "Effects are learned from what followed each switch, not from a trial. Anything " +
          "unrecorded that changed with a policy is counted as its effect, and no interval allows for that.",
        ...answer.notes.map((note) => note.text),
      ]),
      hint(`Model ${answer.model} · Dataset ${answer.dataset}`),
    );
  }
  return { element, show };
}
