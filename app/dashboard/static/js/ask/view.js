// Ask and see: the scenario on a timeline, and its answer.

import { newestOnly } from "../lib/api.js";
import { button } from "../lib/controls.js";
import { fill, h } from "../lib/dom.js";
import { ask } from "../lib/jobs.js";
import { progressIn } from "../lib/task.js";
import { failure } from "../lib/widgets.js";
import { events, redo, request, same, state, undo, update } from "../state.js";
import { observations, preview } from "../world.js";
import { curves, isLocal } from "./curves.js";
import { details } from "./details.js";
import { editor } from "./editor.js";
import { headline } from "./headline.js";
import { places } from "./places.js";
import { toolbar } from "./toolbar.js";

/** What the answer on show depends on, and what a failed request must put back. */
const snapshot = ({ scenario, charted, regions, past, future } = state) => ({
  scenario,
  charted,
  regions,
  past,
  future,
});

export function askView(lifetime) {
  const nextSignal = newestOnly(lifetime);
  const [top, plots, where, rest] = [headline(), curves(), places(), details()];
  const calendar = editor();
  const tools = toolbar(plots);
  const status = h("div.status");
  const element = h(
    "div.ask.stack",
    null,
    top.element,
    status,
    tools.element,
    h("div.columns", null, calendar.element, plots.element),
    where.element,
    rest.element,
  );
  let asked, answered;

  function draw() {
    for (const part of [top, tools, plots, calendar, where, rest]) part.show(answered);
  }

  /** The page is `pending`, `answered` or `failed`. Old numbers are dimmed until new ones come. */
  function mark(stage) {
    element.dataset.stage = stage;
    element.ariaBusy = stage === "pending";
    tools.enable(stage === "answered");
    fill(status);
  }

  async function submit() {
    const signal = nextSignal();
    asked = snapshot();
    mark("pending");
    try {
      const found = await fetchAll({ signal, onJob: progressIn(status) }, calendar.showOutline);
      signal.throwIfAborted();
      answered = { ...found, asked };
    } catch (error) {
      if (!signal.aborted) takeBack(error);
      return;
    }
    mark("answered");
    draw();
  }

  /** A change that could not be answered is undone, so the calendar, edits and numbers agree. */
  function takeBack(error) {
    const wanted = asked;
    nextSignal();
    if (!answered) {
      mark("failed");
      const afresh = h("a.button", { href: `#ask?${startingAfresh()}` }, "Start afresh");
      return fill(status, failure(error, button("Try again", submit), afresh));
    }
    update((asked = answered.asked));
    mark("answered");
    draw();
    const dismiss = button("×", () => fill(status), { class: "icon", "aria-label": "Dismiss" });
    const message = `That change was not made. ${error.message}`;
    const again = button("Try again", () => update(wanted));
    return fill(status, failure({ message }, again, dismiss));
  }

  function onChange() {
    if (asked.scenario !== state.scenario || asked.charted !== state.charted) return submit();
    Object.assign(asked, snapshot());
    return element.dataset.stage === "answered" && draw();
  }

  function onKey(event) {
    const typing = event.target.closest("input, dialog");
    if (typing || !(event.ctrlKey || event.metaKey) || event.key.toLowerCase() !== "z") return;
    event.preventDefault();
    (event.shiftKey ? redo : undo)();
  }

  events.addEventListener("change", onChange, { signal: lifetime });
  addEventListener("keydown", onKey, { signal: lifetime });
  submit();
  return element;
}

const startingAfresh = () =>
  new URLSearchParams({ scenario: JSON.stringify(state.world.question) });

/** The `answer`, its `outline`, and for the curves the `charted` answer and what was `observed`. */
async function fetchAll(options, onOutline) {
  const { world, charted: place } = state;
  const whole = request();
  const outlined = preview(whole, options.signal).then((outline) => {
    options.signal.throwIfAborted();
    onOutline(outline);
    return outline;
  });
  const answered = ask("scenarios", whole, options);
  const curvesOver = (over) =>
    Promise.all([
      // A threshold is for the regions that the answer covers, and for no others.
      same(over, whole.over)
        ? answered
        : ask("scenarios", { ...whole, over, thresholds: undefined }, options),
      observations({ ...world.question, region: over }, options.signal),
    ]);
  const drawn = place
    ? curvesOver([place])
    : isLocal(whole)
      ? answered.then((answer) => curvesOver(editedIn(answer)))
      : curvesOver(whole.over);
  const [answer, outline, [charted, observed]] = await Promise.all([answered, outlined, drawn]);
  return { answer, outline, charted, observed };
}

/** Nothing if that is all regions, or none. */
function editedIn(answer) {
  const { region, edited } = answer.regions[state.outcome];
  const some = region.filter((_, i) => edited[i]);
  return some.length && some.length < region.length ? some : undefined;
}
