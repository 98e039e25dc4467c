// Which policy did it: a waterfall from a world without the policies to the one with them.

import {
  asOfField,
  givenDates,
  inquiry,
  lastAsked,
  lastKnown,
  resultTools,
  verdict,
} from "../inquiry.js";
import { dateField, segments, submit } from "../lib/controls.js";
import { h } from "../lib/dom.js";
import { badge, worstFirst } from "../lib/grades.js";
import { commission } from "../lib/jobs.js";
import { regionField, regionPicker } from "../lib/regions.js";
import {
  bearingOn,
  card,
  estimate,
  facts,
  footnotes,
  heading,
  hint,
  reasons,
  table,
} from "../lib/widgets.js";
import { counted, listed, titled } from "../lib/words.js";
import { outcomePicker } from "../pickers.js";
import { state, update } from "../state.js";
import { waterfall } from "./waterfall.js";

const BARS = 12;
const PAIRS = 5;
const SPLITS = [
  ["shapley", "Shapley shares"],
  ["main_effect", "Each alone, and interaction"],
];

export function attributionView(lifetime) {
  const { world, regions } = state;
  const { grid } = world;
  const before = lastAsked() ?? {
    start: grid.firstDay(Math.max(world.editable, lastKnown() - grid.window + 1)),
    end: grid.lastDay(lastKnown()),
    regions,
  };
  const picker = regionPicker(world, before.regions);
  const form = h(
    "form.controls",
    null,
    dateField("From", "start", before.start),
    dateField("Up to", "end", before.end),
    regionField(picker),
    asOfField(lastAsked()),
    submit("Share it out"),
  );
  let [[split]] = SPLITS;
  const onSplit = (chosen) => {
    split = chosen;
    update();
  };
  const result = inquiry(lifetime, {
    form,
    invitation: "Choose a window and regions, and share the effect out.",
    read: (data) => ({ ...givenDates(data), regions: picker.value }),
    answer: async (question, how) => (await commission("attributions", question, how)).result,
    draw: (found) => [
      resultTools([outcomePicker(), segments("Split", SPLITS, split, onSplit)]),
      shares(found, split),
    ],
  });
  return h(
    "div.stack",
    null,
    heading(
      "Which policy did it?",
      "See what each policy contributed, compared with lifting them all on the window's first day.",
    ),
    h("section.card", null, form),
    result,
  );
}

const mean = ({ figure }) => estimate(figure);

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
  return [
    verdict(
      found.question,
      null,
      bearingOn(found.cautions, state.outcome),
      facts([
        ["Without the policies", mean(without)],
        ["With them", mean(baseline)],
        ["Their effect", mean(count.total)],
      ]),
      waterfall(
        steps,
        { ...count.total, grade: worstFirst(found.evidence, state.outcome)[0]?.grade },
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
      reasons(footnotes(found)),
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
