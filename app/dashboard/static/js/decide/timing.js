// How much timing matters: the form of a sweep over a policy's start, or over a rule's threshold.

import { bestSupportedFirst, sooner, usualShift } from "../example.js";
import { asOfField, inquiry, lastAsked } from "../inquiry.js";
import {
  checkbox,
  dateField,
  field,
  given,
  givenNumber,
  named,
  numberField,
  select,
  submit,
} from "../lib/controls.js";
import { fill, h } from "../lib/dom.js";
import { regionField, regionPicker } from "../lib/regions.js";
import { heading } from "../lib/widgets.js";
import { titled } from "../lib/words.js";
import { ruleFields, ruleIn, THRESHOLDS, thresholdField } from "../rules.js";
import { compact, ownEdits, state } from "../state.js";
import { curve, sweep } from "./sweep.js";

const VARIED = [
  ["days", "When the policy starts"],
  ["on_above", "When a rule switches it on"],
  ["off_below", "When a rule switches it off"],
];
const required = { required: true };

export function timingView(lifetime) {
  const { world } = state;
  const before = { vary: "days", ...(lastAsked() ?? suggestion()) };
  const vary = select("vary", VARIED, before.vary, { onchange: changeAxis });
  const isShift = () => vary.value === "days";
  const picker = regionPicker(world, before.edit.regions, suggest);
  const [policies, fields] = [h("div.contents"), h("div.contents")];
  const form = h(
    "form.controls",
    null,
    field("Vary", vary),
    policies,
    regionField(picker),
    fields,
    dateField("Count the effect up to", "until", before.end),
    asOfField(lastAsked()),
    submit("Draw the curve"),
  );
  const typed = (name) => form.elements[name].value;

  function show(question) {
    const options = [...named(world.policies), ...(isShift() ? [["", "Every policy"]] : [])];
    const choice = select("policy", options, question.edit.policy ?? "", { onchange: suggest });
    fill(policies, field("Policy", choice));
    fill(fields, isShift() ? shiftFields(question) : thresholdFields(vary.value, question));
  }

  function changeAxis() {
    const policy = typed("policy");
    if (isShift()) return show({ edit: { ...sooner(world, policy, picker.value), policy } });
    // What was typed for the rule's other threshold still holds.
    const kept = form.elements.lowest && JSON.parse(compact(read(new FormData(form)).edit));
    show({ edit: { ...ownEdits().findLast(({ op }) => op === "rule"), ...kept, policy } });
  }

  function suggest() {
    if (!isShift()) return;
    const edit = sooner(world, typed("policy"), picker.value) ?? {};
    fill(fields, shiftFields({ edit, reach: typed("reach") }));
  }

  function read(data) {
    const edit = {
      policy: given(data, "policy"),
      regions: picker.value,
      start: given(data, "start"),
      end: given(data, "end"),
    };
    const window = { end: given(data, "until"), as_of: given(data, "as_of") };
    if (isShift()) {
      const shift = { op: "shift", ...edit, keep_length: data.has("keep_length") };
      return { edit: shift, reach: givenNumber(data, "reach"), ...window };
    }
    const range = ["lowest", "highest"].map((name) => givenNumber(data, name));
    return { edit: { op: "rule", ...edit, ...ruleIn(data) }, vary: vary.value, range, ...window };
  }

  show(before);
  return h(
    "div.stack",
    null,
    heading(
      "How much does timing matter?",
      "See what changes if a policy starts earlier or later, or if a rule switches it at another threshold.",
    ),
    h("section.card", null, form),
    inquiry(lifetime, { form, read, answer: sweep, draw: curve }),
  );
}

const shiftFields = ({ edit, reach = 2 * usualShift(state.world) }) => [
  dateField("For starts from", "start", edit.start),
  dateField("For starts up to", "end", edit.end),
  checkbox("Move the end too", { name: "keep_length", checked: edit.keep_length }),
  numberField(`${titled(state.world.grid.step)}s each way`, "reach", reach, {
    ...required,
    step: 1,
    min: 1,
  }),
];

function thresholdFields(vary, { edit, range = around(edit, vary) }) {
  const ends = ["lowest", "highest"].map((end, i) =>
    numberField(`${THRESHOLDS[vary]}: ${end}`, end, range[i], required),
  );
  return [
    ruleFields(edit, (name) => (name === vary ? ends : thresholdField(name, edit))),
    dateField("Rule applies from", "start", edit.start),
    dateField("Rule applies up to", "end", edit.end),
  ];
}

/** A range that holds the rule's own threshold, and does not cross its other one. */
function around({ on_above: on, off_below: off }, vary) {
  if (on === undefined || off === undefined) return [];
  return vary === "on_above" ? [off, on + (on - off || Math.abs(on))] : [Math.min(0, off), on];
}

/** The user's own shift or rule under Ask, or else a shift of the best supported policy. */
function suggestion() {
  const { world, scenario, regions } = state;
  const own = ownEdits().findLast(
    ({ op, policy }) => ["shift", "rule"].includes(op) && world.policies.includes(policy),
  );
  if (own) return { edit: own, vary: own.op === "rule" ? "on_above" : "days", end: scenario.end };
  const [{ policy }] = bestSupportedFirst(world.card);
  return { edit: sooner(world, policy, regions) ?? { policy, regions } };
}
