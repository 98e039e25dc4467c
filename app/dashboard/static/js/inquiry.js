// A view that puts a form's question to the server: Compare, Timing, Attribution and Plans.
// The address holds the question, and a result is marked as soon as the form says something else.

import { linkButton, viewName } from "./address.js";
import { button, dateField, field, given, select } from "./lib/controls.js";
import { fill, h, keepingFocus } from "./lib/dom.js";
import { task } from "./lib/task.js";
import { cautions, notice, placeholder, sentences } from "./lib/widgets.js";
import { outcomePicker } from "./pickers.js";
import { desk, events, keep, same, state, update } from "./state.js";

/** The question that this view was last asked about this dataset. */
export const lastAsked = () => desk()[viewName()];

/**
 * `read(data)` gives the form's question, and `answer(question, options)` fetches what `draw`
 * shows. With no `invitation` to wait behind, or with an earlier question, it asks at once.
 */
export function inquiry(lifetime, { form, read, answer, draw, invitation }) {
  const output = task(lifetime, placeholder(invitation));
  const [warning, result] = [h("div"), h("div.stack.result")];
  const element = h("div.stack", null, warning, output);
  const again = () => form.requestSubmit();
  let asked, found;

  function ask() {
    const question = (asked = read(new FormData(form)));
    found = null;
    keep({ [viewName()]: question });
    update();
    output.run(async (options) => {
      const reply = await answer({ ...state.world.question, ...question }, options);
      options.signal.throwIfAborted();
      fill(result, draw(reply, question));
      found = reply;
      return result;
    }, again);
  }

  function mark() {
    const isStale = Boolean(asked) && !same(asked, read(new FormData(form)));
    if (isStale === (element.dataset.stage === "stale")) return;
    element.dataset.stage = isStale ? "stale" : "current";
    const text = "The form has changed. What is below answers the earlier question.";
    fill(warning, isStale && notice(text, button("Ask the new question", again)));
  }

  function onChange() {
    mark();
    if (found) keepingFocus(result, () => fill(result, draw(found, asked)));
  }

  form.addEventListener("submit", (event) => {
    event.preventDefault();
    ask();
  });
  for (const type of ["input", "change"]) form.addEventListener(type, mark);
  events.addEventListener("change", onChange, { signal: lifetime });
  if (lastAsked() || !invitation) ask();
  return element;
}

/** The form's own `as_of`, which begins as the one under Ask. */
export function asOfField(question) {
  const { grid, last } = state.world;
  const { as_of } = question ?? state.scenario;
  const known = { min: grid.firstDay(0), max: grid.lastDay(last) };
  return dateField("Use data up to", "as_of", as_of, known);
}

/** A form's window and `as_of`. */
export const givenDates = (data) =>
  Object.fromEntries(["start", "end", "as_of"].map((name) => [name, given(data, name)]));

/** The last step whose data a new question uses. */
export const lastKnown = () =>
  Math.min(state.world.last, state.world.grid.holding(state.scenario.as_of));

const GOALS = [
  ["decrease", "Reduce"],
  ["increase", "Increase"],
];

export const goalField = (goal) => field("Goal", select("goal", GOALS, goal));

export const resultTools = (choices, ...actions) =>
  h("div.toolbar", null, h("div.row", null, choices), h("div.row", null, linkButton(), actions));

export const outcomeTools = (...actions) => resultTools(outcomePicker(), actions);

/** The head of a result: the question that it answers, the answer, and right under it the cautions. */
export const verdict = (question, sentence, warnings, ...children) =>
  h(
    "section.card.verdict",
    null,
    h(sentence ? "p.question" : "h2", null, question),
    sentence && h("h2", null, sentences(sentence)),
    cautions(warnings),
    children,
  );
