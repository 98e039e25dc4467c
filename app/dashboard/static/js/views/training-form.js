// The options of a training. Every one that is shown is sent, so none is inherited unseen.

import { checkbox, dateField, field, form, given, input, select, submit } from "../lib/controls.js";
import { fill, h } from "../lib/dom.js";
import { hint } from "../lib/widgets.js";
import { bareName, titled } from "../lib/words.js";
import { championOf, state } from "../state.js";

const METHODS = [
  ["cagode", "CAG-ODE (default)"],
  ["cagode-paper", "CAG-ODE as published"],
  ["tcfimt", "TCFimt"],
];
const EFFORTS = [
  ["full", "Full: minutes"],
  ["quick", "Quick trial: seconds"],
];
const USUAL_OUTCOMES = ["cases", "deaths"];
const DIRECTIONS = [
  ["", "Not declared"],
  ["decrease", "Can only decrease"],
  ["increase", "Can only increase"],
];

/** `wanted` is the dataset to begin with, and `onTrain` gets the request. */
export function trainingForm(wanted, onTrain) {
  const { datasets } = state;
  const choice = select(
    "dataset",
    datasets.map(({ dataset }) => [dataset, dataset]),
    wanted,
    { onchange: draw },
  );
  const name = input("text", "name", null, { placeholder: "The dataset's", onchange: drawIfWarm });
  const method = select("method", METHODS);
  const warm = checkbox("Start from the champion", { name: "warm", onchange: drawIfWarm });
  const [outcomes, directions] = [h("fieldset.row"), h("div.fields.many")];
  const declarations = h(
    "details",
    null,
    h("summary", null, "Declare which way a policy works"),
    hint(
      "A declaration is an assumption, not a finding, and answers that lean on it say so. ",
      "Only the default method takes one.",
    ),
    directions,
  );

  const declared = () =>
    Object.fromEntries(
      [...directions.querySelectorAll("select")]
        .filter(({ value }) => value)
        .map(({ dataset, value }) => [dataset.policy, value]),
    );

  /** A warm start continues the champion, so it begins from the champion's options. */
  function draw() {
    const { dataset, columns, policies } = datasets[choice.selectedIndex];
    const champion = warm.control.checked
      ? championOf(name.value.trim() || bareName(dataset))
      : null;
    const ticked = champion?.outcomes ?? (columns.length === 1 ? columns : USUAL_OUTCOMES);
    const known = { ...champion?.options.directions, ...declared() };
    const box = (column) =>
      checkbox(titled(column), {
        name: "outcomes",
        value: column,
        checked: ticked.includes(column),
      });
    const direction = (policy) =>
      field(titled(policy), select(null, DIRECTIONS, known[policy], { "data-policy": policy }));
    if (champion) method.value = champion.options.method;
    fill(outcomes, h("legend", null, "Outcomes"), columns.map(box));
    fill(directions, policies.map(direction));
    declarations.open ||= Object.keys(declared()).length > 0;
  }

  function drawIfWarm() {
    if (warm.control.checked) draw();
  }

  function train(data) {
    const chosen = data.getAll("outcomes");
    const plain = ["dataset", "name", "method", "effort", "until"];
    return onTrain({
      ...Object.fromEntries(plain.map((key) => [key, given(data, key)])),
      outcomes: chosen.length ? chosen : undefined,
      directions: declared(),
      warm: data.has("warm"),
    });
  }

  draw();
  return form(
    "stack",
    train,
    h(
      "div.controls",
      null,
      field("Dataset", choice),
      field("Model name", name),
      field("Method", method),
      field("Effort", select("effort", EFFORTS)),
      dateField("Fit up to (optional)", "until"),
      outcomes,
    ),
    declarations,
    h("div.row", null, submit("Train"), warm),
  );
}
