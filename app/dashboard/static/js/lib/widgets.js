// The small parts that views share.

import { fill, h } from "./dom.js";
import { bounds, signed, spaced, titled } from "./words.js";

/** Worst first. */
export const GRADES = { none: "No evidence", weak: "Weak evidence", good: "Good evidence" };

export const strength = (grade) => Object.keys(GRADES).indexOf(grade);

export const worstFirst = (evidence) =>
  evidence.toSorted((a, b) => strength(a.grade) - strength(b.grade));

export const badge = (grade) => h(`span.badge.${grade}`, null, GRADES[grade]);

export const weakest = (evidence) => evidence.length > 0 && badge(worstFirst(evidence)[0].grade);

export const reasons = (sentences) =>
  h(
    "ul.reasons",
    null,
    sentences.map((sentence) => h("li", null, spaced(sentence))),
  );

export const button = (label, onclick, attributes) =>
  h("button", { type: "button", onclick, ...attributes }, label);

export const submit = (label, attributes) => h("button.primary", attributes, label);

export const field = (label, control) => h("label.field", null, h("span", null, label), control);

export const input = (type, name, value, attributes) =>
  h("input", { type, name, value, ...attributes });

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
    options.map(([value, text]) => button(text, choose(value))),
  );
  draw(chosen);
  return group;
}

/** `onSubmit` gets the data and the pressed button. Until it is done, a second press is ignored. */
export function form(kind, onSubmit, ...children) {
  const onsubmit = (event) => {
    event.preventDefault();
    whileBusy(event.submitter, () => onSubmit(new FormData(event.target), event.submitter));
  };
  return h(`form.${kind}`, { onsubmit }, children);
}

export const card = (title, tools, ...children) =>
  h("section.card", null, h("header", null, h("h2", null, title), tools), children);

export const heading = (title, lead) =>
  h("header.intro", null, h("h1", null, title), h("p", null, lead));

export const placeholder = (...children) => h("div.placeholder", null, children);

export const loading = (text = "Loading…") => h("p.placeholder.busy", null, text);

/** The server puts the names of fields in backticks. */
const withCode = (message) =>
  message.split("`").map((part, i) => (i % 2 ? h("code", null, part) : part));

export const failure = (error, ...actions) =>
  h("div.notice.error", { role: "alert" }, h("p", null, withCode(error.message)), actions);

export const hint = (...children) => h("p.hint", null, children);

export const estimate = (interval, format = signed) =>
  h(
    "span.estimate",
    null,
    h("strong", null, format(interval.median)),
    interval.lower !== interval.upper && h("small", null, bounds(interval, format)),
  );

export const facts = (pairs) =>
  h(
    "dl.facts",
    null,
    pairs
      .filter(Boolean)
      .map(([term, value]) => h("div", null, h("dt", null, term), h("dd", null, value))),
  );

export function table(headers, rows) {
  const head = h(
    "tr",
    null,
    headers.map((text) => h("th", { scope: "col" }, text)),
  );
  const body = rows.map((cells) =>
    h(
      "tr",
      null,
      cells.map((cell, i) => h("td", { "data-label": headers[i] }, h("div", null, cell))),
    ),
  );
  return h("table", null, h("thead", null, head), h("tbody", null, body));
}

export function dialog(title, ...children) {
  const close = button("×", () => element.close(), { class: "icon", "aria-label": "Close" });
  const element = h(
    "dialog",
    { "aria-label": title, onclose: () => element.remove() },
    h("header", null, h("h2", null, title), close),
    children,
  );
  document.body.append(element);
  element.showModal();
  element.querySelector("input, select")?.focus();
  return element;
}

let toastTimer;

export function toast(message) {
  const element = fill(document.getElementById("toast"), message);
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => fill(element), 3000 + 40 * message.length);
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

export function save(blob, name) {
  const href = URL.createObjectURL(blob);
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
