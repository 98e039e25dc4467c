// Up to four scenarios, side by side on one window: the form, and asking.

import { addToComparison, compared, LETTERS } from "../comparison.js";
import { goalField, inquiry, lastAsked } from "../inquiry.js";
import { button, dateField, given, submit } from "../lib/controls.js";
import { h } from "../lib/dom.js";
import { ask, commission } from "../lib/jobs.js";
import { regionField, regionPicker } from "../lib/regions.js";
import { heading, hint, toast } from "../lib/widgets.js";
import { events, same, state } from "../state.js";
import { preview, windowOf } from "../world.js";
import { comparison } from "./options.js";

export function compareView(lifetime) {
  const before = lastAsked() ?? {};
  const picker = regionPicker(state.world, before.over);
  const form = h(
    "form.controls",
    null,
    dateField("Count from", "start", before.start),
    dateField("Count up to", "end", before.end),
    regionField(picker, "Totals over"),
    goalField(before.goal),
    submit("Compare"),
    button("Add the current scenario", () => toast(addToComparison())),
  );
  const read = (data) => ({
    start: given(data, "start"),
    end: given(data, "end"),
    over: picker.value,
    goal: data.get("goal"),
  });
  let options = compared();
  const onChange = () => {
    if (same(options, compared())) return;
    options = compared();
    form.requestSubmit();
  };
  events.addEventListener("change", onChange, { signal: lifetime });
  const about = hint(
    "If you leave the dates empty, the window covers those of all the options. If you choose no regions, each option keeps its own.",
  );
  return h(
    "div.stack",
    null,
    heading("Which is better?", "Set up to four scenarios side by side, over the same period."),
    h("section.card", null, form, about),
    inquiry(lifetime, { form, read, answer, draw: comparison }),
  );
}

/** Each option's `answer` or `error` and, if they can share their draws, what is `paired`. */
async function answer({ start, end, over, goal }, how) {
  const options = await Promise.all(
    compared().map((request, i) =>
      preview({ ...request, ...defined({ start, end, over }) }, how.signal).then(
        (outline) => ({ name: LETTERS[i], request, outline }),
        (error) => {
          if (![404, 422].includes(error.status)) throw error;
          return { name: LETTERS[i], request, error };
        },
      ),
    ),
  );
  const sound = options.filter((option) => option.outline);
  if (!sound.length) return { options };
  const requests = sound.map((option) => option.request);
  const shared = { ...windowOf(sound.map((option) => option.outline)), ...defined({ over }) };
  const [answers, paired] = await Promise.all([
    Promise.all(requests.map((each) => ask("scenarios", { ...each, ...shared }, how))),
    pair(sound, shared, goal, how),
  ]);
  sound.forEach((option, i) => (option.answer = answers[i]));
  return { options, paired };
}

const defined = (fields) => Object.fromEntries(Object.entries(fields).filter(([, value]) => value));

/** Draws are paired only within one model, on the same data and regions, against the record. */
async function pair(options, shared, goal, how) {
  const bases = options.map(({ request }) => {
    const { model, dataset, system, as_of, over, against } = { ...request, ...shared };
    return { model, dataset, system, as_of, over, against };
  });
  if (options.length < 2 || bases.some((base) => base.against || !same(base, bases[0])))
    return null;
  const first = (field) => options.find(({ request }) => request[field])?.request[field];
  const body = {
    ...bases[0],
    ...shared,
    goal,
    thresholds: first("thresholds"),
    generation_days: first("generation_days"),
    options: options.map(({ name, request }) => ({ name, edits: request.edits })),
  };
  return (await commission("comparisons", body, how)).result;
}
