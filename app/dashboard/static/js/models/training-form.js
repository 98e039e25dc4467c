// The options of a training. Every one that is shown is sent, so none is inherited unseen.

import { championOf } from "../catalog.js";
import { checkbox, dateField, field, form, given, input, select, submit } from "../lib/controls.js";
import { fill, h } from "../lib/dom.js";
import { hint } from "../lib/widgets.js";
import { bareName, titled } from "../lib/words.js";
import { state } from "../state.js";

const METHODS = [
  ["cagode", "CAG-ODE (default)"],
  ["cagode-paper", "CAG-ODE as published"],
  ["tcfimt", "TCFimt"],
];
const EFFORTS = [
  ["full", "Full: minutes"],
  ["quick", "Quick trial: seconds"],
];
const ADJUSTING = [
  ["", "The training decides"],
  ["chosen", "Only those ticked"],
];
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
  const effort = select("effort", EFFORTS);
  const adjusting = select("adjusting", ADJUSTING, "", { onchange: drawCovariates });
  const adjustment = field("Adjust effects for other columns", adjusting);
  const covariates = h("fieldset.row");
  const warm = checkbox("Start from the champion", { name: "warm", onchange: drawIfWarm });
  const [outcomes, directions] = [
    h("fieldset.row", { onchange: drawCovariates }),
    h("div.fields.many"),
  ];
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
    const ticked = champion?.outcomes ?? usualOutcomes(datasets[choice.selectedIndex]);
    const known = { ...champion?.options.directions, ...declared() };
    const direction = (policy) =>
      field(titled(policy), select(null, DIRECTIONS, known[policy], { "data-policy": policy }));
    const adjusted = champion?.options.adjust_for;
    if (champion) [method.value, effort.value] = [champion.options.method, champion.options.effort];
    adjusting.value = adjusted ? "chosen" : "";
    fill(outcomes, h("legend", null, "Outcomes"), boxes("outcomes", columns, ticked));
    fill(covariates, boxes("adjust_for", columns, adjusted ?? []));
    drawCovariates();
    fill(directions, policies.map(direction));
    declarations.open ||= Object.keys(declared()).length > 0;
  }

  /** An outcome is no covariate. */
  function drawCovariates() {
    const taken = [...outcomes.elements].map((box) => box.checked);
    [...covariates.elements].forEach((box, i) => {
      box.disabled = box.parentElement.hidden = taken[i] || !adjusting.value;
    });
    adjustment.hidden = taken.every(Boolean);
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
      adjust_for: adjusting.value ? data.getAll("adjust_for") : undefined,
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
      field("Effort", effort),
      dateField("Fit up to (optional)", "until"),
      outcomes,
    ),
    h("div.controls", null, adjustment, covariates),
    declarations,
    h("div.row", null, submit("Train"), warm),
  );
}

const boxes = (name, columns, ticked) =>
  columns.map((value) => checkbox(titled(value), { name, value, checked: ticked.includes(value) }));

/** An epidemic's counts or, without them, the first column whose kind is known. */
function usualOutcomes({ columns, kinds = {} }) {
  const ending = (name) => columns.find((column) => column.endsWith(name) && kinds[column]) ?? [];
  const usual = ["cases", "deaths"].flatMap((name) =>
    columns.includes(name) ? name : ending(name),
  );
  return usual.length ? usual : [columns.find((column) => kinds[column]) ?? columns[0]];
}
