// An edit as a form, for exact dates, for the keyboard, and for what no bar can show.

import { lengthField, lengthIn } from "../lengths.js";
import {
  checkbox,
  dateField,
  field,
  given,
  givenNumber,
  input,
  numberField,
  select,
} from "../lib/controls.js";
import { fill, h } from "../lib/dom.js";
import { regionField, regionPicker } from "../lib/regions.js";
import { hint } from "../lib/widgets.js";
import { levelField, ruleFields, ruleIn, thresholdUnits } from "../rules.js";
import { state } from "../state.js";
import { scenarioDialog } from "./dialogs.js";
import { packageFields, packageIn, pairFields, policyField, spelt } from "./policy-fields.js";

const required = { required: true };

/** Each kind of edit: its `fields` for a draft, and how to `read` them. `moves` is about starts. */
const OPS = {
  remove: {
    label: "Lift a policy",
    fields: (draft) => packageFields(draft),
    read: (data) => ({ policy: packageIn(data) }),
  },
  add: {
    label: "Add a policy",
    fields: (draft) => [policyField("Policy", "policy", draft.policy), levelField(draft)],
    read: (data) => ({ policy: data.get("policy"), level: givenNumber(data, "level") }),
  },
  shift: {
    label: "Start a policy earlier or later",
    moves: true,
    fields: (draft) => [
      packageFields(draft),
      lengthField("later (negative: earlier)", "days", draft.days, required),
      keepLength(draft.keep_length),
    ],
    read: (data) => ({
      policy: packageIn(data),
      days: lengthIn(data, "days"),
      keep_length: data.has("keep_length"),
    }),
  },
  swap: {
    label: "Swap the starts of two policies",
    moves: true,
    fields: (draft) => [pairFields(draft, "Swap with"), keepLength(draft.keep_length ?? true)],
    read: (data) => ({
      policies: [data.get("policy"), ...data.getAll("other")],
      keep_length: data.has("keep_length"),
    }),
  },
  reorder: {
    label: "Start policies in a given order",
    moves: true,
    fields: (draft) => [
      pairFields(draft, "Starts before"),
      lengthField("apart", "gap_days", draft.gap_days, { min: 0, placeholder: "As they were" }),
      keepLength(draft.keep_length ?? true),
    ],
    read: (data) => ({
      ...OPS.swap.read(data),
      gap_days: lengthIn(data, "gap_days"),
    }),
  },
  scale: {
    label: "Weaken or strengthen a policy",
    fields: (draft) => [
      packageFields(draft),
      numberField("Share of its level", "factor", draft.factor ?? 0.5, { ...required, min: 0 }),
      hint("This applies only where the policy is on. 0.5 halves it, and 1 changes nothing."),
    ],
    read: (data) => ({ policy: packageIn(data), factor: givenNumber(data, "factor") }),
  },
  rule: {
    label: "Switch a policy by a rule",
    fields: (draft) => [
      policyField("Policy", "policy", draft.policy),
      ruleFields(draft),
      hint(thresholdUnits()),
    ],
    read: (data) => ({ policy: data.get("policy"), ...ruleIn(data) }),
  },
  assume: {
    label: "Assume something that the data never showed",
    fields: ({ name, ratio = [] }) => [
      h("div.whole", null, field("What it is", input("text", "name", name, required))),
      numberField("Ratio: at least", "low", ratio[0], { ...required, min: 0 }),
      numberField("Ratio: at most", "high", ratio[1], { ...required, min: 0 }),
      hint(
        "Your own 90% range for what it multiplies ",
        state.world.isEpidemic ? "transmission" : "the outcome",
        " by: 1.3 is 30% more, and 0.8 is 20% less.",
      ),
    ],
    read: (data) => ({
      name: data.get("name"),
      ratio: ["low", "high"].map((name) => givenNumber(data, name)),
    }),
  },
};

/** `draft` fills the form in. From a bar, it also has the dates of that bar's `starts`. */
export function editDialog(draft, placed, onDone) {
  const picker = regionPicker(state.world, draft.regions);
  const fields = h("div.fields");
  const labels = Object.entries(OPS).map(([name, { label }]) => [name, label]);
  const choice = select("op", labels, draft.op, { onchange: redraw });
  let { op } = draft;

  const read = (data) => ({
    op,
    ...OPS[op].read(data),
    regions: picker.value,
    start: given(data, "start"),
    end: given(data, "end"),
  });

  function draw(edit) {
    const { moves } = OPS[op];
    fill(
      fields,
      OPS[op].fields(edit),
      h("div.whole", null, regionField(picker)),
      dateField(moves ? "For starts from" : "From", "start", edit.start),
      dateField(moves ? "For starts up to" : "Up to", "end", edit.end),
      hint("An empty date means no limit."),
    );
  }

  function redraw() {
    const { policies, policy = policies?.[0], start, end } = read(new FormData(choice.form));
    op = choice.value;
    draw({ policy, start, end, ...(op === "shift" && draft.starts) });
  }

  draw(spelt(draft));
  scenarioDialog("Edit the calendar", { read, placed, onDone }, field("Edit", choice), fields);
}

const keepLength = (checked) => checkbox("Move the end too", { name: "keep_length", checked });
