// The options of a training. Every one that is shown is sent, so none is inherited unseen.

import { championOf } from "../catalog.js";
import {
  checkbox,
  dateField,
  field,
  form,
  given,
  givenNumber,
  input,
  numberField,
  select,
  submit,
} from "../lib/controls.js";
import { fill, h } from "../lib/dom.js";
import { hint } from "../lib/widgets.js";
import { titled } from "../lib/words.js";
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
const DYNAMICS = [
  ["contagion", "Contagion: policies change growth"],
  ["persistence", "Persistence: policies move the level"],
];
const UNDECIDED = ["", "The training decides"];
const DIRECTIONS = [
  ["", "Not declared"],
  ["decrease", "Can only decrease"],
  ["increase", "Can only increase"],
];

/** `wanted` is the dataset to begin with, and `onTrain` gets the request. */
export function trainingForm(wanted, onTrain) {
  const { datasets } = state;
  const versions = datasets.map(({ dataset }) => [dataset, dataset]);
  const choice = select("dataset", versions, wanted, { onchange: draw });
  const name = input("text", "name", null, { placeholder: "The dataset's", oninput: drawIfWarm });
  const [method, effort] = [select("method", METHODS), select("effort", EFFORTS)];
  const warm = checkbox("Start from the champion", { name: "warm", onchange: drawIfWarm });
  const [outcomes, settings] = [h("fieldset.row"), h("div.controls")];
  const directions = h("div.fields.many");
  const further = h("details", null, h("summary", null, "Dynamics and covariates"), settings);
  const declarations = h(
    "details",
    null,
    h("summary", null, "Declare which way a policy works"),
    hint(
      "A declaration is an assumption, not a finding, and answers that lean on it say so. ",
      "Only the default method accepts declarations.",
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
    const version = datasets[choice.selectedIndex];
    const { dataset, columns, policies } = version;
    const champion = warm.control.checked ? championOf(name.value.trim() || dataset) : null;
    const options = champion?.options ?? {};
    const known = { ...options.directions, ...declared() };
    const direction = (policy) =>
      field(titled(policy), select(null, DIRECTIONS, known[policy], { "data-policy": policy }));
    const ticked = champion?.outcomes ?? usualOutcomes(version);
    if (champion) [method.value, effort.value] = [options.method, options.effort];
    fill(outcomes, h("legend", null, "Outcomes"), boxes("outcomes", columns, ticked));
    fill(settings, settingFields(options, columns));
    fill(directions, policies.map(direction));
    declarations.open ||= Object.keys(declared()).length > 0;
    further.open ||= Boolean(options.dynamics ?? options.adjust_for ?? options.generation_days);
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
      dynamics: given(data, "dynamics") ?? null,
      generation_days: givenNumber(data, "generation_days") ?? null,
      adjust_for: given(data, "adjusting") ? data.getAll("adjust_for") : null,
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
    further,
    declarations,
    h("div.row", null, submit("Train"), warm),
  );
}

function settingFields({ dynamics, generation_days: days, adjust_for: adjusted }, columns) {
  const covariates = h(
    "fieldset.row",
    { hidden: !adjusted },
    boxes("adjust_for", columns, adjusted),
  );
  const onchange = ({ target }) => (covariates.hidden = !target.value);
  const ways = [UNDECIDED, ["ticked", "Only the ticked columns"]];
  return [
    field("Dynamics", select("dynamics", [UNDECIDED, ...DYNAMICS], dynamics)),
    numberField("Generation time in days", "generation_days", days, { placeholder: "About 5" }),
    field("Adjust effects for", select("adjusting", ways, adjusted && "ticked", { onchange })),
    covariates,
  ];
}

const boxes = (name, columns, ticked) =>
  columns.map((value) =>
    checkbox(titled(value), { name, value, checked: ticked?.includes(value) }),
  );

/** An epidemic's counts or, without them, the first column whose kind is known. */
function usualOutcomes({ columns, kinds }) {
  const known = columns.filter((column) => kinds[column]);
  const usual = ["cases", "deaths"].flatMap((name) =>
    columns.includes(name) ? name : (known.find((column) => column.endsWith(name)) ?? []),
  );
  return usual.length ? usual : [known[0] ?? columns[0]];
}
