// The fields of an edit that name its policies.

import { checkbox, field, given, named, select } from "../lib/controls.js";
import { h } from "../lib/dom.js";
import { titled } from "../lib/words.js";
import { state } from "../state.js";

/** A link may spell a name as the API allows. A list would then show its first choice instead. */
export function spelt(edit) {
  const { policies, card } = state.world;
  const fold = (name) =>
    name
      .trim()
      .toLowerCase()
      .replace(/[\s_]+/g, "_");
  const among = (known, typed) =>
    Array.isArray(typed)
      ? typed.map((name) => among(known, name))
      : typed && known.find((name) => fold(name) === fold(typed));
  return {
    ...edit,
    policy: among(policies, edit.policy),
    policies: among(policies, edit.policies),
    outcome: among(card.outcomes, edit.outcome),
  };
}

export const policyField = (label, name, chosen) =>
  field(label, select(name, named(state.world.policies), [chosen].flat()[0]));

export function pairFields({ policy, policies }, label) {
  const all = state.world.policies;
  const [first = all[0], ...others] = policies ?? [[policy].flat()[0]];
  if (!others.length) others.push(all.find((name) => name !== first));
  return [
    policyField("Policy", "policy", first),
    others.map((other) => policyField(label, "other", other)),
  ];
}

/** No policy has a name of spaces alone. */
const [EVERY, SEVERAL] = ["", " "];

/** One policy, several, or all of them. */
export function packageFields({ policy }) {
  const { policies } = state.world;
  const isList = Array.isArray(policy);
  const box = (name) =>
    checkbox(titled(name), {
      name: "package",
      value: name,
      checked: isList && policy.includes(name),
    });
  const boxes = h("fieldset.row.whole", { hidden: !isList }, policies.map(box));
  const options = [...named(policies), [SEVERAL, "Several policies…"], [EVERY, "Every policy"]];
  const onchange = ({ target }) => (boxes.hidden = target.value !== SEVERAL);
  const choice = select("policy", options, isList ? SEVERAL : (policy ?? EVERY), { onchange });
  return [field("Policy", choice), boxes];
}

export const packageIn = (data) =>
  data.get("policy") === SEVERAL ? data.getAll("package") : given(data, "policy");
