// What must not pass unnoticed about an answer.

import { takesEffect } from "../calendar.js";
import { button } from "../lib/controls.js";
import { notice } from "../lib/widgets.js";
import { spaced } from "../lib/words.js";
import { state } from "../state.js";
import { windowDialog } from "./dialogs.js";

/** Other notes can wait for the foot of the page. */
const PRESSING = ["forecast", "direction", "unknown_policies"];

export const pressingNotes = ({ notes }) =>
  notes.filter(({ kind }) => PRESSING.includes(kind)).map(({ text }) => notice(spaced(text)));

/** Edits that the numbers do not reflect. */
export function unheeded(answer) {
  const first = (kind) => answer.changes.find((change) => change.kind === kind);
  const widen = button("Change the window", windowDialog);
  const byEdit = Map.groupBy(
    answer.changes.filter((change) => change.edit !== null),
    (change) => change.edit,
  );
  const isIdle = ([edit, changes]) =>
    new Set(changes.flatMap((change) => change.regions)).size ===
    (answer.request.edits[edit].regions ?? state.world.regions).length;
  const idle = answer.changes.some(takesEffect) ? [...byEdit].find(isIdle)?.[1][0] : first("none");
  return [
    first("after_window") &&
      notice("Some changes begin after the window, and are not counted.", widen),
    first("clipped") &&
      notice("Changes in the first days, which the model needs as history, are left out."),
    idle && notice(spaced(idle.description)),
  ];
}
