// The model, the system and the API key.

import { call, storedKey, storeKey } from "./lib/api.js";
import { fill, h } from "./lib/dom.js";
import {
  button,
  checkbox,
  dialog,
  failure,
  field,
  form,
  hint,
  input,
  select,
  submit,
} from "./lib/widgets.js";
import { events, open, request, state, viewName } from "./state.js";

export function drawPickers() {
  const { world } = state;
  fill(
    document.getElementById("pickers"),
    world && modelPicker(world),
    world?.systems.length > 0 && systemPicker(world),
    button("API key", () => dialog("API key", keyStatus(), keyForm())),
  );
}

/** The view to show once the model or the system has changed. */
const sameView = () => (["data", "models", "jobs"].includes(viewName()) ? "ask" : viewName());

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
  const card = state.models.find((each) => each.model === model);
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

function keyStatus() {
  const { caller } = state;
  if (caller?.key) return hint(`You are using the key “${caller.name}”, an ${caller.role}'s.`);
  return caller && hint("This server has no keys, so you need none.");
}

export function keyForm() {
  const problem = h("div");
  const use = (key, lasting) => {
    storeKey(key, lasting);
    element.closest("dialog")?.close();
    state.caller = null;
    events.dispatchEvent(new Event("catalog"));
  };
  const onSubmit = async (data) => {
    const key = data.get("key").trim();
    try {
      await call("GET", "me", { key });
      use(key, data.has("lasting"));
    } catch (error) {
      fill(problem, failure(error));
    }
  };
  const rules = { required: true, autocomplete: "off", pattern: "\\s*[!-~]+\\s*" };
  const element = form(
    "stack",
    onSubmit,
    field("Key", input("password", "key", null, rules)),
    checkbox("Remember it on this device", { name: "lasting" }),
    problem,
    h(
      "div.row",
      null,
      submit("Use this key"),
      storedKey() && button("Forget the key", () => use(null)),
    ),
  );
  return element;
}
