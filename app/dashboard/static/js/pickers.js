// Choosing what is asked about: the model, the system and the outcome.

import { addressed, open, viewName } from "./address.js";
import { areAlike, cardOf } from "./catalog.js";
import { keyDialog } from "./key.js";
import { button, input, named, segments, select } from "./lib/controls.js";
import { fill, h } from "./lib/dom.js";
import { request, state, update } from "./state.js";

export function drawPickers() {
  const { world } = state;
  fill(
    document.getElementById("pickers"),
    world && modelPicker(world),
    world?.systems.length > 0 && systemPicker(world),
    button("API key", keyDialog),
  );
}

/** The view to show once the model or the system has changed. Only a question has a scenario. */
const sameView = () => (addressed("scenario") ? viewName() : "ask");

function modelPicker(world) {
  const options = state.models.map(({ model, champion }) => [
    model,
    champion ? `${model} ★` : model,
  ]);
  const onchange = ({ target }) => askModel(target.value, sameView());
  const attributes = { onchange, "aria-label": "Model", title: "★ marks a champion" };
  return select("model", options, world.card.model, attributes);
}

/** A model of the same data and policies keeps the user's scenario. */
export function askModel(model, view) {
  const { world, scenario } = state;
  const isAlike = world && areAlike(world.card, cardOf(model));
  const kept = isAlike && (scenario.isExample ? world.question : request());
  open(view, { ...kept, model, dataset: undefined });
}

function systemPicker({ systems, question }) {
  const onchange = ({ target }) =>
    target.value && open(sameView(), { ...question, system: target.value });
  return [
    input("search", "system", question.system, {
      list: "systems",
      "aria-label": "System",
      onchange,
    }),
    h(
      "datalist",
      { id: "systems" },
      systems.map((value) => h("option", { value })),
    ),
  ];
}

export function outcomePicker() {
  const { outcomes } = state.world.card;
  const onChoose = (outcome) => update({ outcome });
  return outcomes.length > 1 && segments("Outcome", named(outcomes), state.outcome, onChoose);
}
