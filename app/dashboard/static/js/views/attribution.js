// Which policy did it: a waterfall from a world without the policies to the one with them.

import { ask } from "../lib/api.js";
import { dateField, form, given, segments, submit } from "../lib/controls.js";
import { isoOf, period, WINDOW_DAYS } from "../lib/days.js";
import { fill, h } from "../lib/dom.js";
import { badge, weakest, worstFirst } from "../lib/grades.js";
import { regionField, regionPicker } from "../lib/regions.js";
import { task } from "../lib/task.js";
import {
  card,
  estimate,
  facts,
  heading,
  hint,
  placeholder,
  reasons,
  table,
} from "../lib/widgets.js";
import { amount, counted, inRegions, listed, titled } from "../lib/words.js";
import { outcomePicker } from "../pickers.js";
import { events, lastKnown, question, state } from "../state.js";
import { waterfall } from "./waterfall.js";

const BARS = 12;
const PAIRS = 5;
const SPLITS = [
  ["shapley", "Shapley shares"],
  ["main_effect", "Each alone, and interaction"],
];

export function attributionView(lifetime) {
  const { world } = state;
  const picker = regionPicker(world, state.regions);
  const output = task(
    lifetime,
    placeholder("Choose a window and regions, and share the effect out."),
  );
  const end = lastKnown();
  let [split, redraw] = ["shapley"];

  const run = (data) =>
    output.run(async (options) => {
      const window = { start: given(data, "start"), end: given(data, "end") };
      const found = await ask(
        "attributions",
        { ...question(), ...window, regions: picker.value },
        options,
      );
      const result = h("div.stack");
      redraw = () => fill(result, shares(found, split));
      const onSplit = (chosen) => {
        split = chosen;
        redraw();
      };
      return [
        h("div.toolbar", null, outcomePicker(), segments("Split", SPLITS, split, onSplit)),
        redraw(),
      ];
    });

  events.addEventListener("change", () => redraw?.(), { signal: lifetime });
  const controls = form(
    "controls",
    run,
    dateField("From", "start", isoOf(Math.max(world.editable, end - WINDOW_DAYS + 1))),
    dateField("Up to", "end", isoOf(end)),
    regionField(picker),
    submit("Share it out"),
  );
  return h(
    "div.stack",
    null,
    heading(
      "Which policy did it?",
      "What the policies in force did, against lifting them all on the window's first day.",
    ),
    h("section.card", null, controls),
    output,
  );
}

const mean = (interval, format) => estimate({ ...interval, median: interval.mean }, format);

function shares(found, split) {
  const { baseline, without_policies: without, count } = found.outcomes[state.outcome];
  const ranked = count.policies.toSorted(
    (a, b) => Math.abs(b[split].mean) - Math.abs(a[split].mean),
  );
  const steps = ranked
    .slice(0, BARS)
    .map((share) => ({ label: titled(share.policy), grade: share.grade, ...share[split] }));
  if (ranked.length > BARS) {
    const rest = ranked.slice(BARS).reduce((sum, share) => sum + share[split].mean, 0);
    steps.push({ label: counted(ranked.length - BARS, "other"), mean: rest });
  }
  if (split === "main_effect") steps.push({ label: "Interaction", ...count.interaction });
  const why = new Map(found.evidence.map((item) => [item.policy, item.reasons]));
  const row = ({ policy, grade, shapley, main_effect }) => [
    titled(policy),
    mean(shapley),
    mean(main_effect),
    h("details", null, h("summary", null, badge(grade)), reasons(why.get(policy) ?? [])),
  ];
  const { regions, nameOf } = state.world;
  const where = inRegions(found.regions.length < regions.length && found.regions, nameOf);
  const total = (interval) => mean(interval, amount);
  return [
    card(
      `${titled(state.outcome)} ${where}, ${period(found.start, found.end)}`,
      weakest(found.evidence),
      facts([
        ["Without the policies", total(without)],
        ["With them", total(baseline)],
        ["Their effect", mean(count.total)],
      ]),
      waterfall(
        steps,
        { ...count.total, grade: worstFirst(found.evidence)[0]?.grade },
        state.outcome,
      ),
      hint(
        "Figures are means, so that the shares add up to the total. Whiskers are 90% intervals. ",
        "A hatched bar could be a rise or a fall, or lacks good evidence.",
      ),
    ),
    card(
      "By policy",
      null,
      table(["Policy", "Shapley share (90%)", "Alone (90%)", "Evidence"], ranked.map(row)),
      !found.exact &&
        hint("Shapley shares come from a sample of the orders in which policies could be added."),
      reasons(found.notes.map((note) => note.text)),
    ),
    pairs(count.pairs),
  ];
}

function pairs(all) {
  const largest = all.toSorted(
    (a, b) => Math.abs(b.interaction.mean) - Math.abs(a.interaction.mean),
  );
  const row = ({ policies, interaction, grade }) => [
    titled(listed(policies)),
    mean(interaction),
    badge(grade),
  ];
  return (
    all.length > 0 &&
    card(
      "Largest interactions",
      null,
      table(
        ["Policies", "Together, less each alone (90%)", "Evidence"],
        largest.slice(0, PAIRS).map(row),
      ),
      hint(
        "Two helpful policies show a positive interaction even when they work independently: the second has less left to prevent.",
      ),
    )
  );
}
