// Buttons, fields and forms.

import { fill, h } from "./dom.js";
import { failure, toast } from "./widgets.js";
import { titled } from "./words.js";

export const button = (label, onclick, attributes) =>
  h("button", { type: "button", onclick, ...attributes }, label);

export const submit = (label, attributes) => h("button.primary", attributes, label);

export const field = (label, control) => h("label.field", null, h("span", null, label), control);

export const input = (type, name, value, attributes) =>
  h("input", { type, name, value, ...attributes });

export const given = (data, name) => data.get(name) || undefined;

export const givenNumber = (data, name) => (data.get(name) ? Number(data.get(name)) : undefined);

export const numberField = (label, name, value, rules) =>
  field(label, input("number", name, value, { step: "any", ...rules }));

export const dateField = (label, name, value, rules) =>
  field(label, input("date", name, value, { max: "9999-12-31", ...rules }));

export const checkbox = (label, attributes) =>
  h("label.check", null, h("input", { type: "checkbox", ...attributes }), label);

/** `options` are pairs of a value and its label. */
export const select = (name, options, chosen, attributes) =>
  h(
    "select",
    { name, ...attributes },
    options.map(([value, label]) => h("option", { value, selected: value === chosen }, label)),
  );

export const named = (names) => names.map((name) => [name, titled(name)]);

export function segments(label, options, chosen, onChoose) {
  const group = h("div.segments", { role: "group", "aria-label": label });
  const draw = (value) =>
    options.forEach(([own], i) => group.children[i].setAttribute("aria-pressed", own === value));
  const choose = (value) => () => {
    draw(value);
    onChoose(value);
  };
  fill(
    group,
    options.map(([value, text]) =>
      button(text, choose(value), { "data-key": `${label} ${value}` }),
    ),
  );
  draw(chosen);
  return group;
}

/**
 * `onSubmit` gets the data and the pressed button. Until it is done, a second press is ignored,
 * and if it fails the form says why, above its buttons.
 */
export function form(kind, onSubmit, ...children) {
  const problem = h("div");
  const onsubmit = (event) => {
    event.preventDefault();
    fill(problem);
    whileBusy(event.submitter, () => onSubmit(new FormData(event.target), event.submitter)).catch(
      (error) => fill(problem, failure(error)),
    );
  };
  return h(
    `form.${kind}`,
    { onsubmit, oninput: () => fill(problem) },
    children.toSpliced(-1, 0, problem),
  );
}

async function whileBusy(pressed, work) {
  if (pressed.ariaBusy) return;
  pressed.ariaBusy = "true";
  try {
    await work();
  } finally {
    pressed.ariaBusy = null;
  }
}

/** A click handler that shows that it is working, and says so if it fails. */
export const action = (work) => (event) =>
  whileBusy(event.currentTarget, work).catch((error) => toast(error.message));
