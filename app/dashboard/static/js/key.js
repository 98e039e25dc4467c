// Entering and forgetting the API key.

import { call, get, storedKey, storeKey } from "./lib/api.js";
import { button, checkbox, field, form, input, submit } from "./lib/controls.js";
import { fill, h } from "./lib/dom.js";
import { dialog, failure, hint } from "./lib/widgets.js";
import { events } from "./state.js";

export function keyDialog() {
  const status = h("div");
  dialog("API key", status, keyForm());
  // A key may have been revoked since the page last used it.
  get("me").then(
    (caller) => fill(status, standing(caller)),
    (error) => fill(status, storedKey() && failure(error)),
  );
}

const standing = ({ key, name, role }) =>
  hint(
    key
      ? `You are using the key “${name}”, an ${role}'s.`
      : "This server has no keys, so you need none.",
  );

export function keyForm() {
  const use = (key, lasting) => {
    storeKey(key, lasting);
    element.closest("dialog")?.close();
    events.dispatchEvent(new Event("catalog"));
  };
  const onSubmit = async (data) => {
    const key = data.get("key").trim();
    await call("GET", "me", { key });
    use(key, data.has("lasting"));
  };
  const rules = { required: true, autocomplete: "off", pattern: "\\s*[!-~]+\\s*" };
  const element = form(
    "stack",
    onSubmit,
    field("Key", input("password", "key", null, rules)),
    checkbox("Remember it on this device", { name: "lasting" }),
    h(
      "div.row",
      null,
      submit("Use this key"),
      storedKey() && button("Forget the key", () => use(null)),
    ),
  );
  return element;
}
