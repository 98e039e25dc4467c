// The small parts that views are laid out with.

import { button } from "./controls.js";
import { fill, h } from "./dom.js";
import { spaced } from "./words.js";

export const reasons = (texts) =>
  h(
    "ul.reasons",
    null,
    texts.map((text) => h("li", null, spaced(text))),
  );

export const card = (title, tools, ...children) =>
  h("section.card", null, h("header", null, h("h2", null, title), tools), children);

export const heading = (title, lead) =>
  h("header.intro", null, h("h1", null, title), h("p", null, lead));

export const placeholder = (...children) => h("div.placeholder", null, children);

export const loading = (text = "Loading…") => h("p.placeholder.busy", null, text);

/** The server puts the names of fields in backticks. */
const withCode = (message) =>
  message.split("`").map((part, i) => (i % 2 ? h("code", null, part) : part));

/** Several problems come as a line each. */
export function failure({ message }, ...actions) {
  const lines = message.split("\n").map(withCode);
  const text =
    lines.length > 1
      ? h(
          "ul.reasons",
          null,
          lines.map((line) => h("li", null, line)),
        )
      : h("p", null, lines);
  return h("div.notice.error", { role: "alert" }, text, actions);
}

export const notice = (text, ...actions) => h("div.notice", null, h("p", null, text), actions);

export const hint = (...children) => h("p.hint", null, children);

/** A figure as the API words it. */
export const estimate = ({ value, range }) =>
  h("span.estimate", null, h("strong", null, value), range && h("small", null, range));

export const inLine = ({ value, range }) => (range ? `${value} (90%: ${range})` : value);

/** An answer's words, with all that follows its first interval in lighter type. */
export function sentences(text) {
  const [first, ...rest] = text.split(/(?<=\)\.)(?= )/);
  return [first, h("span.rest", null, rest)];
}

export const figures = (list) => facts(list.map((figure) => [figure.label, estimate(figure)]));

/** Those of the API's cautions that are about one outcome, or about all. */
export const bearingOn = (all, outcome) =>
  all.filter((caution) => (caution.outcome ?? outcome) === outcome);

/** `remedy(caution)` may give a button for one. */
export function cautions(shown, remedy) {
  const item = (caution) => h("li", null, caution.text, " ", remedy?.(caution));
  return shown.length > 0 && h("ul.cautions", { "aria-label": "Cautions" }, shown.map(item));
}

/** The notes that have not been given as cautions already. */
export const footnotes = (reply) =>
  reply.notes
    .map((note) => note.text)
    .filter((text) => !reply.cautions.some((caution) => caution.text === text));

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

export function save(blob, name) {
  const href = URL.createObjectURL(blob);
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
