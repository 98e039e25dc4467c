// The calendar's card: the timeline, and the edits as a list.

import { takesEffect } from "../calendar.js";
import { button } from "../lib/controls.js";
import { dayOf, isoOf, period, WINDOW_DAYS } from "../lib/days.js";
import { fill, h, keepingFocus } from "../lib/dom.js";
import { regionPicker } from "../lib/regions.js";
import { card, hint } from "../lib/widgets.js";
import { describe } from "../lib/words.js";
import { chooseRegions, redo, setScenario, state, undo } from "../state.js";
import { editDialog, windowDialog } from "./dialogs.js";
import { timeline } from "./timeline.js";
import { unheeded } from "./warnings.js";

export function editor() {
  const { world } = state;
  let answer;

  /**
   * The window's end is kept once there is one, so that a moved bar changes nothing else.
   * It gives way only to an edit that would fall wholly after it.
   */
  function setEdits(edits) {
    const { scenario } = state;
    if (!edits.length) return setScenario({ edits, as_of: scenario.as_of });
    const kept =
      answer?.changes.some(takesEffect) && scenario.edits.length ? answer.end : undefined;
    const end = scenario.end ?? kept;
    const { start, days = 0 } = edits.find((edit) => !scenario.edits.includes(edit)) ?? {};
    const begins = dayOf(start) + Math.min(0, days);
    const later = begins > dayOf(end) && isoOf(begins + WINDOW_DAYS - 1);
    return setScenario({ ...scenario, edits, end: later || end });
  }

  const compose = (draft) =>
    editDialog({ regions: state.regions, ...draft }, line.spansOf, (edits) =>
      setEdits([...state.scenario.edits, ...edits]),
    );
  const line = timeline({ setEdits, compose });
  const picker = regionPicker(world, state.regions, chooseRegions);
  const windowButton = button("Window", windowDialog, { class: "quiet", "data-key": "window" });
  const list = h("div.stack.tight");
  const echo = h("p.echo.result", { "aria-hidden": "true" });
  const notices = h("div.stack.tight");
  const element = card(
    "Policy calendar",
    h(
      "div.row",
      null,
      picker,
      line.zoom,
      button("New edit", () => compose({ op: "remove" })),
    ),
    h("div.stack.tight", null, line.element, echo),
    notices,
    list,
  );

  function item(edit, index, edits) {
    const text = describe(edit, world.nameOf);
    const change = () =>
      editDialog(edit, line.spansOf, (next) => setEdits(edits.toSpliced(index, 1, ...next)));
    const drop = () => setEdits(edits.toSpliced(index, 1));
    return h(
      "li",
      null,
      button(text, change, {
        class: "text",
        title: "Change this edit",
        "data-key": `edit ${index}`,
      }),
      button("×", drop, { class: "icon", "aria-label": `Drop the edit: ${text}` }),
    );
  }

  function showEdits() {
    const { scenario, past, future } = state;
    const tool = (label, work, isUseful) =>
      button(label, work, { class: "quiet", disabled: !isUseful, "data-key": label });
    const tools = h(
      "div.row.tight",
      null,
      windowButton,
      tool("Undo", undo, past.length),
      tool("Redo", redo, future.length),
      tool("Clear", () => setEdits([]), scenario.edits.length),
    );
    keepingFocus(list, () =>
      fill(
        list,
        h("header", null, h("h3", null, "Edits"), tools),
        scenario.edits.length
          ? h("ol.edits", null, scenario.edits.map(item))
          : hint("None yet. Drag a bar to move it, or drag along an empty stretch to add one."),
      ),
    );
  }

  function show(current) {
    answer = current;
    picker.show(state.regions);
    line.show(answer);
    fill(echo, answer.summary[state.outcome].sentence);
    fill(windowButton, `Window: ${period(answer.start, answer.end)}`);
    fill(notices, unheeded(answer));
  }
  return { element, show, showEdits };
}
