// Choosing what is asked about: the model, the system and the outcome.

import { keyDialog } from "./key.js";
import { button, input, named, segments, select } from "./lib/controls.js";
import { fill, h } from "./lib/dom.js";
import { addressed, cardOf, open, request, state, update, viewName } from "./state.js";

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

/** Another version of the same model keeps the scenario, if it knows the same policies. */
export function askModel(model, view) {
  const card = cardOf(model);
  const policies = String(card.policies.map(({ policy }) => policy));
  const keeps = state.world?.card.name === card.name && String(state.world.policies) === policies;
  open(view, keeps ? { ...request(), model, dataset: undefined } : { model });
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
