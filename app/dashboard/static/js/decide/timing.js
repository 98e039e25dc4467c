// How much timing matters: the form of a sweep over how far a policy's start is shifted.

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
import { state } from "../state.js";
import { curve, sweep } from "./sweep.js";

export function timingView(lifetime) {
  const { world } = state;
  const { grid } = world;
  const before = lastAsked() ?? suggestion();
  const choice = select(
    "policy",
    [...named(world.policies), ["", "Every policy"]],
    before.edit.policy ?? "",
    { onchange: suggest },
  );
  const picker = regionPicker(world, before.edit.regions, suggest);
  const starts = h("div.contents");
  const form = h(
    "form.controls",
    null,
    field("Policy", choice),
    regionField(picker),
    starts,
    numberField(`${titled(grid.step)}s each way`, "reach", before.reach, {
      required: true,
      step: 1,
      min: 1,
    }),
    dateField("Count up to", "until", before.end),
    asOfField(lastAsked()),
    submit("Draw the curve"),
  );

  function showStarts(edit) {
    fill(
      starts,
      dateField("For starts from", "start", edit?.start),
      dateField("For starts up to", "end", edit?.end),
      checkbox("Move the end too", { name: "keep_length", checked: edit?.keep_length }),
    );
  }

  function suggest() {
    showStarts(sooner(world, choice.value, picker.value));
  }

  const read = (data) => ({
    edit: {
      op: "shift",
      policy: given(data, "policy"),
      regions: picker.value,
      keep_length: data.has("keep_length"),
      start: given(data, "start"),
      end: given(data, "end"),
    },
    reach: givenNumber(data, "reach"),
    end: given(data, "until"),
    as_of: given(data, "as_of"),
  });

  showStarts(before.edit);
  return h(
    "div.stack",
    null,
    heading(
      "How much does timing matter?",
      "The effect of starting one policy earlier or later than it did.",
    ),
    h("section.card", null, form),
    inquiry(lifetime, { form, read, answer: sweep, draw: curve }),
  );
}

/** The user's own shift under Ask, or else the best supported policy's. */
function suggestion() {
  const { world, scenario, regions } = state;
  const isShift = ({ op, policy }) => op === "shift" && world.policies.includes(policy);
  const own = !scenario.isExample && scenario.edits.findLast(isShift);
  const [{ policy }] = bestSupportedFirst(world.card);
  const edit = own || (sooner(world, policy, regions) ?? { policy, regions });
  return { edit, reach: 2 * usualShift(world), end: own ? scenario.end : undefined };
}
