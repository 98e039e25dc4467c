// Which policy did it: a waterfall from a world without the policies to the one with them.

import { dateField, given } from "../ask/forms.js";
import { outcomePicker } from "../ask/toolbar.js";
import { ask } from "../lib/api.js";
import { axisTitle, chart, COLOUR, isNarrow, literal, rowAxis, rowsHeight } from "../lib/chart.js";
import { dayOf, isoOf, period, WINDOW_DAYS } from "../lib/days.js";
import { fill, h } from "../lib/dom.js";
import { regionField, regionPicker } from "../lib/regions.js";
import { task } from "../lib/task.js";
import {
  badge,
  card,
  estimate,
  facts,
  form,
  heading,
  hint,
  placeholder,
  reasons,
  segments,
  submit,
  table,
  weakest,
} from "../lib/widgets.js";
import { bounds, counted, figure, listed, signed, spaced, titled } from "../lib/words.js";
import { events, question, state } from "../state.js";

const BARS = 12;
const PAIRS = 5;
const SPLITS = [
  ["shapley", "Shapley shares"],
  ["main_effect", "Each alone, and interaction"],
];

export function attributionView(lifetime) {
  const { world, scenario } = state;
  const picker = regionPicker(world, state.regions);
  const output = task(
    lifetime,
    placeholder("Choose a window and regions, and share the effect out."),
  );
  const end = scenario.as_of ? dayOf(scenario.as_of) : world.last;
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
  const total = (interval) => mean(interval, (value) => figure(value, 3));
  return [
    card(
      `${titled(state.outcome)} from ${period(found.start, found.end)}`,
      weakest(found.evidence),
      facts([
        ["Without the policies", total(without)],
        ["With them", total(baseline)],
        ["Their effect", mean(count.total)],
      ]),
      waterfall(steps, count.total),
      hint(
        "Figures are means, so that the shares add up to the total. Hatched bars have weak or no evidence.",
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

function waterfall(steps, total) {
  const bars = [...steps, { label: "All together", ...total }];
  let reached = 0;
  const base = [...steps.map(({ mean }) => (reached += mean) - mean), 0];
  const colour = (bar, row) =>
    row === steps.length ? COLOUR.baseline : bar.mean < 0 ? COLOUR.fewer : COLOUR.more;
  const interval = (bar) => (bar.lower === undefined ? "" : ` (90%: ${bounds(bar)})`);
  const trace = {
    type: "bar",
    orientation: "h",
    base,
    x: bars.map((bar) => bar.mean),
    y: [...bars.keys()],
    text: bars.map((bar) => signed(bar.mean)),
    textposition: isNarrow() ? "none" : "outside",
    cliponaxis: false,
    hovertext: bars.map((bar) => `${literal(bar.label)}: ${signed(bar.mean)}${interval(bar)}`),
    hoverinfo: "text",
    marker: {
      color: bars.map(colour),
      pattern: {
        shape: bars.map(({ grade = "good" }) => (grade === "good" ? "" : "/")),
        fillmode: "overlay",
        fgcolor: "#fff",
        size: 6,
      },
    },
  };
  const [low, high] = [Math.min(...base, total.mean), Math.max(...base, total.mean)];
  const room = (high - low) / 10 || 1;
  const line = { color: COLOUR.rule, width: 1 };
  const links = steps.map(({ mean }, row) => {
    const x = base[row] + mean;
    return { type: "line", x0: x, x1: x, y0: row, y1: row + 1, line, layer: "below" };
  });
  return chart("Waterfall of each policy's share", rowsHeight(bars.length)).draw([trace], {
    bargap: 0.3,
    shapes: links,
    xaxis: {
      title: axisTitle(`Effect on ${spaced(state.outcome)}`),
      range: [low - room, high + room],
    },
    yaxis: rowAxis(bars.map((bar) => bar.label)),
  });
}
