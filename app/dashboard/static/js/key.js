// Entering and forgetting the API key.

import { call, storedKey, storeKey } from "./lib/api.js";
import { button, checkbox, field, form, input, submit } from "./lib/controls.js";
import { fill, h } from "./lib/dom.js";
import { dialog, failure, hint } from "./lib/widgets.js";
import { events, state } from "./state.js";

export const keyDialog = () => dialog("API key", keyStatus(), keyForm());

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
