// Ask and see: the scenario on a timeline, and its answer.

import { ask, newestOnly } from "../lib/api.js";
import { button } from "../lib/controls.js";
import { fill, h } from "../lib/dom.js";
import { progressIn } from "../lib/task.js";
import { failure } from "../lib/widgets.js";
import { events, redo, request, state, undo } from "../state.js";
import { curves } from "./curves.js";
import { details } from "./details.js";
import { editor } from "./editor.js";
import { headline } from "./headline.js";
import { places } from "./places.js";
import { overallSeries, regionSeries } from "./series.js";
import { toolbar } from "./toolbar.js";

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
  let asked, answer, series;

  function draw() {
    if (answer) for (const part of [top, plots, calendar, where, rest]) part.show(answer, series);
  }

  /** The page is `pending`, `answered` or `failed`. Old numbers are dimmed until new ones come. */
  function mark(stage) {
    element.dataset.stage = stage;
    element.ariaBusy = stage === "pending";
    tools.show(stage === "answered" ? answer : null);
    fill(status);
  }

  async function submit() {
    const signal = nextSignal();
    const { world, scenario, charted } = state;
    asked = { scenario, charted };
    mark("pending");
    calendar.showEdits();
    try {
      const reply = await ask("scenarios", request(), { signal, onJob: progressIn(status) });
      const numbers = charted
        ? await regionSeries(world, reply, charted, signal)
        : overallSeries(world, reply);
      signal.throwIfAborted();
      [answer, series] = [reply, numbers];
    } catch (error) {
      if (signal.aborted) return;
      mark("failed");
      draw();
      const back = state.past.length > 0 && button("Undo", undo);
      fill(status, failure(error, back, button("Try again", submit)));
      return;
    }
    mark("answered");
    draw();
  }

  function onChange() {
    if (asked.scenario !== state.scenario || asked.charted !== state.charted) submit();
    else draw();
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
