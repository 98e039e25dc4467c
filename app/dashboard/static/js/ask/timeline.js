// The calendar as a row for each policy. With several regions, height is the share that have it on.

import { barsOf, coverage, spansByPolicy, within } from "../calendar.js";
import { datesOf } from "../edits.js";
import { button } from "../lib/controls.js";
import { fill, h, keepingFocus, svg } from "../lib/dom.js";
import { counted, titled } from "../lib/words.js";
import { same, state } from "../state.js";
import { gestures } from "./gestures.js";
import { scaleFor, ticks } from "./ruler.js";

const KEYS =
  "Left and right arrows move a bar's start, and further with Shift. Up and down go to other " +
  "policies. Delete lifts it, and Enter opens it as a form.";

/** A share of the row, so that one region among fifty can still be seen. */
const LEAST_HEIGHT = 0.08;

export function timeline(actions) {
  const { world } = state;
  const { grid } = world;
  const [axis, rows, key] = [h("div.axis"), h("div.rows"), h("div.legend")];
  rows.append(h("div.ruler", null, axis));
  const element = h("div.timeline", null, rows, key, h("p.keys", { id: "keys" }, KEYS));
  element.style.setProperty("--rows", world.policies.length);
  element.style.setProperty("--letters", Math.max(...world.policies.map((name) => name.length)));
  const toggleZoom = () => {
    zoom.ariaPressed = zoom.ariaPressed !== "true";
    draw();
  };
  const zoom = button("Zoom", toggleZoom, {
    "aria-pressed": "false",
    title: "Show only the window",
  });
  const hands = gestures(rows, actions, draw);
  let shown;
  /** By policy: its row, and what that was drawn from. Most edits leave most rows alone. */
  const drawn = new Map();

  function show(outline, rules = []) {
    const { scenario, regions } = state;
    const [before, after] = ["baseline", "scenario"].map((name) =>
      Map.groupBy(outline.calendar[name], (run) => run.policy),
    );
    const ruled = rules.filter(({ edit }) => same(scenario.edits[edit].regions, regions));
    const partsOf = (policy) => ({
      before: before.get(policy) ?? [],
      after: after.get(policy) ?? [],
      rule: ruled.findLast((rule) => rule.policy === policy)?.share,
      isExample: scenario.isExample,
    });
    const isFirst = !shown;
    shown = { outline, partsOf, hasRule: ruled.length > 0 };
    draw();
    const edited = drawn.get(outline.changes[0]?.policy)?.row;
    if (isFirst && edited) rows.scrollTop = edited.offsetTop - rows.clientHeight / 2;
  }

  function draw() {
    if (!shown || hands.isBusy()) return;
    const { outline, partsOf, hasRule } = shown;
    const scale = scaleFor(world, outline, zoom.ariaPressed === "true");
    const [start, end, asOf] = [outline.start, outline.end, outline.as_of].map(grid.holding);
    keepingFocus(rows, () => {
      for (const policy of world.policies) {
        const parts = partsOf(policy);
        const source = JSON.stringify([scale, state.regions, parts]);
        const old = drawn.get(policy);
        if (old?.source === source && !old.row.dataset.touched) continue;
        const row = policyRow(policy, parts, { ...scale, start }, hands, actions);
        if (old) old.row.replaceWith(row);
        else rows.append(row);
        drawn.set(policy, { source, row });
      }
    });
    const marks = {
      "--window-start": scale.at(start),
      "--window-end": scale.at(end + 1),
      "--as-of": asOf > scale.to ? "200%" : scale.at(asOf + 1),
    };
    for (const [name, value] of Object.entries(marks)) element.style.setProperty(name, value);
    fill(axis, ticks(grid, scale));
    const item = (kind, text) => h("span.key", null, h(`i.${kind}`), text);
    const many = world.membersOf(state.regions).length > 1;
    fill(
      key,
      item("kept", many ? "Share of regions with it on" : "In force"),
      item("added", "Added"),
      item("lifted", "Lifted"),
      hasRule && item("ruled", "Chance that the rule has it on"),
      item("window", "Window"),
      item("origin", "End of data"),
    );
  }
  return { element, zoom, show };
}

function policyRow(policy, parts, scale, hands, { compose }) {
  const { world, regions } = state;
  const { grid } = world;
  const members = world.membersOf(regions);
  const total = members.length;
  const [before, after] = [parts.before, parts.after].map((runs) =>
    within(spansByPolicy(grid, runs).get(policy), members),
  );
  const [was, is] = [before, after].map((spans) => coverage(spans, scale.from, scale.to));
  const layers = {
    lifted: was,
    added: is,
    kept: was.map((count, step) => Math.min(count, is[step])),
    ruled: Array.from(was, (_, i) => total * (parts.rule?.[scale.from + i - scale.start] ?? 0)),
  };
  const picture = svg(
    "svg",
    {
      viewBox: `0 ${-total} ${scale.count} ${total}`,
      preserveAspectRatio: "none",
      "aria-hidden": "true",
    },
    Object.entries(layers).map(([kind, counts]) =>
      svg(`path.${kind}`, { d: stairs(counts, LEAST_HEIGHT * total) }),
    ),
  );
  // A first edit replaces the example, so it must act on the calendar without it.
  const spans = parts.isExample ? before : after;
  const bars = barsOf(grid, spans, total === 1)
    .filter((bar) => bar.end >= scale.from && bar.start <= scale.to)
    .map((bar, index) => {
      const lasting = spans
        .filter((s) => s.start <= bar.end && s.end >= bar.end)
        .map((s) => s.region);
      Object.assign(bar, {
        policy,
        regions,
        isAlone: bar.spans.length === spans.length,
        lasting: lasting.length < total ? lasting.sort() : regions,
      });
      return barElement(bar, `${policy} ${index}`, total, scale, hands);
    });
  const add = () => compose({ op: "add", policy, start: grid.firstDay(world.last + 1) });
  const name = button(titled(policy), add, {
    class: "text",
    title: `Add ${titled(policy)}`,
    "data-key": policy,
  });
  const track = h("div.track", null, picture, bars);
  hands.onTrack(track, policy, scale);
  return h("div.policy", { "data-policy": policy }, name, track);
}

function barElement(bar, key, total, scale, hands) {
  const { grid } = state.world;
  const { level } = bar.spans[0];
  const { start, end } = datesOf(grid, bar.start, bar.end);
  const label = [
    `${titled(bar.policy)} from ${end ? grid.period(start, end) : `${grid.name(start)} onward`}`,
    total > 1 && `with ${counted(bar.spans.length, "start")}`,
    total === 1 && level !== 1 && `at level ${level}`,
  ]
    .filter(Boolean)
    .join(", ");
  const element = h(
    "div.bar",
    {
      role: "button",
      tabindex: 0,
      title: label,
      "aria-label": label,
      "aria-describedby": "keys",
      "data-key": key,
    },
    !bar.runsOn && h("i.grip.end"),
    h("i.grip.start"),
  );
  hands.onBar(element, bar, scale);
  return element;
}

/** A path that steps only where the count does. */
function stairs(counts, least) {
  let path = "M0 0";
  counts.forEach((count, step) => {
    if (count !== counts[step - 1]) path += `H${step}V${-(count && Math.max(count, least))}`;
  });
  return `${path}H${counts.length}V0Z`;
}
