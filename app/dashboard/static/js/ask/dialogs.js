// Edits and the window as forms, for exact dates and for the keyboard.

import { swaps } from "../edits.js";
import {
  checkbox,
  dateField,
  field,
  form,
  given,
  input,
  named,
  select,
  submit,
} from "../lib/controls.js";
import { isoOf } from "../lib/days.js";
import { fill, h } from "../lib/dom.js";
import { regionField, regionPicker } from "../lib/regions.js";
import { dialog, failure, hint } from "../lib/widgets.js";
import { setScenario, state } from "../state.js";

const OPS = [
  ["remove", "Lift a policy"],
  ["add", "Add a policy"],
  ["shift", "Start a policy earlier or later"],
  ["reorder", "Swap the starts of two policies"],
];

/**
 * `draft` fills the form in; from a bar, it also has the dates of its `starts`.
 * `calendar(policy)` gives the spans that a swap goes by.
 */
export function editDialog(draft, calendar, onDone) {
  const { world } = state;
  const picker = regionPicker(world, draft.regions ?? null);
  const [fields, problem] = [h("div.fields"), h("div")];
  // The calendar already shows a listed swap, so swapping again would undo it. Its order is edited.
  const isOrdered = draft.op === "reorder";
  const policies = named(world.policies);
  const op = select("op", OPS, draft.op, { onchange: redraw });
  const body = form(
    "stack",
    apply,
    field("Edit", op),
    fields,
    problem,
    h("div.row", null, submit("Apply")),
  );

  function draw({ policy = draft.policies?.[0], start, end }) {
    const moves = op.value === "shift" || op.value === "reorder";
    const every = op.value === "remove" ? [["", "Every policy"]] : [];
    const isEvery = draft.policy == null && state.scenario.edits.includes(draft);
    const other =
      draft.policies?.[1] ?? world.policies.find((name) => name !== (policy ?? world.policies[0]));
    const days = input("number", "days", draft.days ?? 7, {
      required: true,
      min: -3660,
      max: 3660,
    });
    const level = input("number", "level", draft.level, {
      min: 1e-6,
      step: "any",
      placeholder: "Usual",
    });
    fill(
      fields,
      field("Policy", select("policy", [...policies, ...every], policy ?? (isEvery ? "" : null))),
      op.value === "reorder" &&
        field(isOrdered ? "Starts before" : "Swap with", select("other", policies, other)),
      op.value === "shift" && field("Days later (negative: earlier)", days),
      op.value === "add" && world.hasLevels && field("Level", level),
      regionField(picker),
      h(
        "div.fields.whole",
        null,
        dateField(moves ? "For starts from" : "From", "start", start),
        dateField(moves ? "For starts up to" : "Up to", "end", end),
      ),
      moves && checkbox("Move the end too", { name: "keep_length", checked: draft.keep_length }),
      hint("An empty date means no limit."),
    );
  }

  function redraw() {
    const typed = Object.fromEntries(new FormData(body));
    const bar = op.value === "shift" ? draft.starts : null;
    draw({ ...typed, ...bar });
  }

  function apply(data) {
    const [policy, regions] = [given(data, "policy"), picker.value];
    const dates = { start: given(data, "start"), end: given(data, "end") };
    const keep_length = data.has("keep_length");
    const pair = [policy, data.get("other")];
    const reorders = () =>
      isOrdered
        ? [{ ...draft, policies: draft.policies.toSpliced(0, 2, ...pair), regions, ...dates }]
        : swaps(calendar, pair, regions, dates);
    const own = {
      add: { level: Number(data.get("level")) || undefined },
      shift: { days: Number(data.get("days")), keep_length },
    };
    const edits =
      op.value === "reorder"
        ? reorders().map((edit) => ({ ...edit, keep_length }))
        : [{ op: op.value, policy, regions, ...dates, ...own[op.value] }];
    const refuse = (message) => fill(problem, failure({ message }));
    if (dates.start > dates.end) return refuse("The second date is before the first.");
    if (!edits.length)
      return refuse("In none of these regions do both policies start, on different days.");
    element.close();
    return onDone(edits);
  }

  draw(draft);
  const element = dialog("Edit the calendar", body);
}

export function windowDialog() {
  const { scenario, world } = state;
  const apply = (data) => {
    element.close();
    const [start, end, as_of] = ["start", "end", "as_of"].map((name) => given(data, name));
    setScenario({ ...scenario, start, end, as_of });
  };
  const known = { min: isoOf(world.first), max: isoOf(world.last) };
  const body = form(
    "stack",
    apply,
    h(
      "div.fields",
      null,
      dateField("Count from", "start", scenario.start),
      dateField("Count up to", "end", scenario.end),
    ),
    hint("Left empty, the window is the twelve weeks from the first changed day."),
    dateField("Use data up to", "as_of", scenario.as_of, known),
    hint("After this day the baseline is a forecast. Left empty, it is the last observed day."),
    h("div.row", null, submit("Apply")),
  );
  const element = dialog("Window", body);
}
