// The calendar's card: the timeline, and the edits as a list.

import { button } from "../lib/controls.js";
import { fill, h, keepingFocus } from "../lib/dom.js";
import { regionPicker } from "../lib/regions.js";
import { card, hint, sentences } from "../lib/widgets.js";
import { focusOn, ownEdits, redo, setScenario, state, undo, update } from "../state.js";
import { costsDialog, windowDialog } from "./dialogs.js";
import { editDialog } from "./edit-form.js";
import { summaryOf } from "./scale.js";
import { timeline } from "./timeline.js";

const withEdits = (edits) => ({ ...state.scenario, edits, isExample: false });

/** The timeline and the curves go to where an edit is, unless they show it already. */
function following({ regions }) {
  const { world, regions: shown } = state;
  const [edited, inSight] = [regions, shown].map(world.membersOf);
  const isInSight = edited.every((region) => inSight.includes(region));
  return isInSight && (shown || !regions) ? {} : focusOn(regions);
}

/** The form of an edit. `placed(edit)` gives the scenario that holds it. */
const change = (draft, placed) =>
  editDialog(draft, placed, (edit) => setScenario(placed(edit), following(edit)));

const compose = (draft) =>
  change({ regions: state.regions, ...draft }, (edit) => withEdits([...ownEdits(), edit]));

export function editor() {
  const { world } = state;
  const line = timeline({ setEdits: (edits) => setScenario(withEdits(edits)), compose });
  const picker = regionPicker(world, state.regions, (regions) => update(focusOn(regions)));
  const list = h("div.stack.tight");
  const echo = h("p.echo.result", { "aria-hidden": "true" });
  const add = button("New edit", () => compose({ op: "remove", policy: world.policies[0] }));
  const element = card(
    "Policy calendar",
    h("div.row", null, picker, line.zoom, add),
    h("div.stack.tight", null, line.element, echo),
    list,
  );

  /** `rules` are an answer's, which knows when they were in force. */
  function showOutline(outline, rules) {
    picker.show(state.regions);
    line.show(outline, rules);
    keepingFocus(list, () => fill(list, editList(outline)));
  }

  function show({ answer, outline }) {
    showOutline(outline, answer.rules);
    fill(echo, sentences(summaryOf(answer).sentence)[0]);
  }
  return { element, show, showOutline };
}

function editList({ question, start, end }) {
  const { scenario, past, future, world } = state;
  const tool = (label, work, isUseful = true) =>
    button(label, work, { class: "quiet", disabled: !isUseful, "data-key": label.split(":")[0] });
  const isFixed = Boolean(scenario.start ?? scenario.end);
  const { as_of, over } = scenario;
  const counted = [
    world.grid.period(start, end),
    over && `over ${question.over}`,
    as_of && `as of ${world.grid.name(as_of)}`,
  ].filter(Boolean);
  const tools = h(
    "div.row.tight",
    null,
    tool(`${isFixed ? "Fixed window" : "Window"}: ${counted.join(", ")}`, windowDialog),
    tool("Costs", costsDialog, scenario.edits.length),
    tool("Undo", undo, past.length),
    tool("Redo", redo, future.length),
    tool("Clear", () => setScenario({ edits: [], as_of, over }), scenario.edits.length),
  );
  const items = (name) =>
    question[name]?.length > 0 &&
    h(
      scenario.isExample ? "ol.edits.example" : "ol.edits",
      null,
      question[name].map((text, index) => item(name, text, index)),
    );
  return [
    h("header", null, h("h3", null, scenario.isExample ? "Example" : "Edits"), tools),
    items("edits") ||
      hint("None yet. Drag a bar to move it, or drag along an empty stretch to add one."),
    scenario.isExample && hint("Your first edit replaces this example."),
    items("against") && [h("h3", null, "Against"), items("against")],
  ];
}

/** An edit of the scenario's list `name`, which is `edits` or `against`. */
function item(name, text, index) {
  const { scenario } = state;
  const spliced = (...edit) => {
    const edits = scenario[name].toSpliced(index, 1, ...edit);
    const kept = name === "against" && !edits.length ? undefined : edits;
    return { ...scenario, [name]: kept, isExample: false };
  };
  return h(
    "li",
    null,
    button(text, () => change(scenario[name][index], spliced), {
      class: "text",
      title: "Change this edit",
      "data-key": `${name} ${index}`,
    }),
    button("×", () => setScenario(spliced()), {
      class: "icon",
      "aria-label": `Drop the edit: ${text}`,
    }),
  );
}
