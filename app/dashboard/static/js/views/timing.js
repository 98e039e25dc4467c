// A sweep: the effect against the days by which a policy's start is shifted.

import { bestSupportedFirst, sooner, usualShift } from "../example.js";
import { file, follow, get, Problem, send } from "../lib/api.js";
import { axisTitle, banded, chart, COLOUR } from "../lib/chart.js";
import {
  action,
  button,
  dateField,
  field,
  form,
  given,
  input,
  named,
  select,
  submit,
} from "../lib/controls.js";
import { dayOf, isoOf, period, shortDate } from "../lib/days.js";
import { fill, h } from "../lib/dom.js";
import { badge, worstFirst } from "../lib/grades.js";
import { bandOf, intervalAt } from "../lib/intervals.js";
import { regionField, regionPicker } from "../lib/regions.js";
import { task } from "../lib/task.js";
import { card, estimate, heading, hint, notice, save, table } from "../lib/widgets.js";
import { inRegions, shifted, signed, spaced, titled } from "../lib/words.js";
import { outcomePicker } from "../pickers.js";
import { events, lastKnown, open, question, state } from "../state.js";

const POINTS_EACH_WAY = 14;

export function timingView(lifetime) {
  const { world, scenario } = state;
  const current = scenario.edits.findLast((edit) => edit.op === "shift");
  const policy = current?.policy ?? bestSupportedFirst(world.card)[0].policy;
  const choice = select("policy", named(world.policies), policy, { onchange: suggest });
  const picker = regionPicker(world, current ? (current.regions ?? null) : state.regions, suggest);
  const dates = h("div.contents");
  const reach = input("number", "reach", 2 * usualShift(world), {
    required: true,
    min: world.stepDays,
    max: 365,
  });
  const output = task(lifetime);
  const controls = form(
    "controls",
    run,
    field("Policy", choice),
    regionField(picker),
    dates,
    field("Days each way", reach),
    submit("Draw the curve"),
  );
  let keepLength, redraw;

  function setDates(edit, end) {
    keepLength = edit?.keep_length ?? false;
    fill(
      dates,
      dateField("For starts from", "start", edit?.start),
      dateField("For starts up to", "end", edit?.end),
      dateField("Count up to", "until", end ?? isoOf(world.last), { required: true }),
    );
  }

  function suggest() {
    const wave = sooner(world, choice.value, picker.value);
    setDates(wave?.edits[0], wave?.end);
  }

  function run(data) {
    const step = world.stepDays * Math.ceil(data.get("reach") / world.stepDays / POINTS_EACH_WAY);
    const most = step * Math.floor(data.get("reach") / step);
    const edit = {
      op: "shift",
      policy: choice.value,
      regions: picker.value,
      days: 0,
      keep_length: keepLength,
      start: given(data, "start"),
      end: given(data, "end"),
    };
    // Every point needs the same window, and it must hold the earliest change.
    const start = isoOf(
      Math.max(world.first + world.stepDays - 1, edit.start ? dayOf(edit.start) - most : -Infinity),
    );
    const base = { ...question(), edits: [edit], start, end: data.get("until") };
    return output.run(async ({ signal, onJob }) => {
      const body = { base, sweep: { days: { start: -most, end: most, step } } };
      const job = await follow(await send("POST", "batches", { body, signal }), { signal, onJob });
      const rows = await get(`batches/${job.id}/results?format=json`, signal);
      const failed = rows.find((row) => row.error);
      if (failed) throw new Problem(failed.error);
      const result = h("div.stack");
      redraw = () => fill(result, curve(base, rows, job.id));
      return redraw();
    });
  }

  if (current) setDates(current, scenario.end);
  else suggest();
  run(new FormData(controls));
  events.addEventListener("change", () => redraw?.(), { signal: lifetime });
  return h(
    "div.stack",
    null,
    heading(
      "How much does timing matter?",
      "The effect of starting one policy earlier or later than it did.",
    ),
    h("section.card", null, controls),
    output,
  );
}

function curve(base, all, batch) {
  const rows = all.filter((row) => row.outcome === state.outcome);
  const [edit] = base.edits;
  const openAt = (days) => open("ask", { ...base, edits: [{ ...edit, days }] });
  const band = bandOf(rows, "effect");
  const things = spaced(state.outcome);
  const plot = chart("Effect against days shifted", 26).draw(
    banded(
      "Effect",
      rows.map((row) => row.days),
      band,
      { color: COLOUR.scenario },
      signed,
      {
        mode: "lines+markers",
      },
    ),
    {
      hovermode: "x",
      xaxis: { title: axisTitle("← Earlier · days shifted · later →") },
      yaxis: { title: axisTitle(`Effect on ${things}`) },
    },
  );
  plot.onpoint = ({ x }) => openAt(x);
  const isFlat = rows.every((row) => row.effect_lower === 0 && row.effect_upper === 0);
  const line = (row, i) =>
    row.days !== 0 && [
      titled(shifted(row.days)),
      estimate(intervalAt(band, i)),
      button("Open", () => openAt(row.days)),
    ];
  const [worst] = worstFirst(rows.filter((row) => row.days !== 0 && row.grade));
  const download = action(async () => save(await file(`batches/${batch}/results`), "timing.csv"));
  return [
    h("div.toolbar", null, outcomePicker(), button("Download (CSV)", download)),
    isFlat &&
      notice(
        "No start of this policy falls on those days in those regions, or it changes nothing in time.",
      ),
    h(
      "div.columns.wide-left",
      null,
      card(
        `${titled(edit.policy)} ${inRegions(edit.regions, state.world.nameOf)}`,
        worst && badge(worst.grade),
        plot,
        hint(
          `Totals are over all regions, from ${period(rows[0].start, rows[0].end)}. `,
          dayOf(rows[0].end) > lastKnown() &&
            `After ${shortDate(isoOf(lastKnown()))} they rest on a forecast. `,
          "The band is the 90% interval. Click a point to open it in the editor.",
        ),
      ),
      card(
        "Every point",
        null,
        h(
          "div.scrolls.tall",
          null,
          table(["Start", "Effect (90%)", ""], rows.map(line).filter(Boolean)),
        ),
      ),
    ),
  ];
}
