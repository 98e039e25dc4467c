// The calendar as a row for each policy. With several regions, height is the share that have it on.

import { barsOf, changed, coverage, recorded, takesEffect, within } from "../calendar.js";
import { button } from "../lib/controls.js";
import { dayOf, isoOf, shortDate, WINDOW_DAYS } from "../lib/days.js";
import { fill, h, keepingFocus, svg } from "../lib/dom.js";
import { counted, during, titled } from "../lib/words.js";
import { state } from "../state.js";
import { gestures } from "./gestures.js";

const KEYS =
  "Left and right arrows move a bar's start, by a week with Shift. Up and down go to other " +
  "policies. Delete lifts it, and Enter opens it as a form.";

export function timeline(actions) {
  const { world } = state;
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
  let answer, baseline, asOf, changes;
  /** By policy: its row, and what that was drawn from. Most edits leave most rows alone. */
  const drawn = new Map();

  const spansOf = (policy) => changed(world, baseline.get(policy), changes.get(policy) ?? []);

  function show(current) {
    answer = current;
    if (asOf !== dayOf(answer.as_of)) {
      asOf = dayOf(answer.as_of);
      baseline = new Map(world.policies.map((policy) => [policy, recorded(world, policy, asOf)]));
    }
    changes = Map.groupBy(answer.changes.filter(takesEffect), (change) => change.policy);
    const isFirst = !drawn.size;
    draw();
    const [edited] = changes.keys();
    if (isFirst && edited) rows.scrollTop = drawn.get(edited).row.offsetTop - rows.clientHeight / 2;
  }

  function draw() {
    if (!answer || hands.isBusy()) return;
    const scale = scaleFor(world, answer, zoom.ariaPressed === "true");
    const setting = JSON.stringify([scale.from, scale.to, asOf, state.regions]);
    keepingFocus(rows, () => {
      for (const policy of world.policies) {
        const source = setting + JSON.stringify(changes.get(policy));
        const old = drawn.get(policy);
        if (old?.source === source && !old.row.dataset.touched) continue;
        const row = policyRow(policy, baseline.get(policy), spansOf(policy), scale, hands, actions);
        if (old) old.row.replaceWith(row);
        else rows.append(row);
        drawn.set(policy, { source, row });
      }
    });
    const marks = {
      "--window-start": scale.at(dayOf(answer.start) - world.stepDays + 1),
      "--window-end": scale.at(dayOf(answer.end) + 1),
      "--as-of": asOf > scale.to ? "200%" : scale.at(asOf + 1),
    };
    for (const [name, value] of Object.entries(marks)) element.style.setProperty(name, value);
    fill(axis, ticks(scale));
    const item = (kind, text) => h("span.key", null, h(`i.${kind}`), text);
    const many = (state.regions ?? world.regions).length > 1;
    fill(
      key,
      item("kept", many ? "Share of regions with it on" : "In force"),
      item("added", "Added"),
      item("lifted", "Lifted"),
      item("window", "Window"),
      item("origin", "End of data"),
    );
  }
  return { element, zoom, show, spansOf };
}

/** The days on show, and where a day falls among them. */
function scaleFor({ first, last }, { start, end }, isZoomed) {
  const ahead = Math.min(WINDOW_DAYS, Math.ceil((last - first) / 4));
  const margin = Math.ceil(ahead / 3);
  const from = isZoomed ? Math.max(first, dayOf(start) - margin) : first;
  const to = isZoomed ? dayOf(end) + margin : Math.max(last + ahead, dayOf(end));
  const count = to - from + 1;
  return {
    from,
    to,
    count,
    at: (day) => `${(100 * (Math.min(Math.max(day, from), to + 1) - from)) / count}%`,
  };
}

function ticks({ from, to, count, at }) {
  const dates = Array.from({ length: count }, (_, i) => isoOf(from + i));
  const every = [1, 2, 3, 6, 12, 24, 60].find((months) => count / 30 / months <= 7.5) ?? 120;
  const months = (iso) => 12 * iso.slice(0, 4) + Number(iso.slice(5, 7)) - 1;
  const starts = dates.filter((iso) => iso.endsWith("-01") && months(iso) % every === 0);
  const byMonth = starts.length >= 3;
  const chosen = byMonth ? starts : dates.filter((_, i) => i % Math.ceil(count / 5) === 0);
  const label = (iso, place) => {
    const [day, month, year] = shortDate(iso).split(" ");
    if (!byMonth) return `${day} ${month}`;
    return month === "Jan" ? year : place === 0 ? `${month} ’${year.slice(2)}` : month;
  };
  return chosen
    .filter((iso) => to - dayOf(iso) > count / 15)
    .map((iso, place) => h("span", { style: { left: at(dayOf(iso)) } }, label(iso, place)));
}

function policyRow(policy, before, after, scale, hands, { compose }) {
  const { world, regions } = state;
  const total = (regions ?? world.regions).length;
  const spans = within(after, regions);
  const [was, is] = [within(before, regions), spans].map((s) => coverage(s, scale.from, scale.to));
  const layers = {
    lifted: was,
    added: is,
    kept: was.map((count, day) => Math.min(count, is[day])),
  };
  const picture = svg(
    "svg",
    {
      viewBox: `0 ${-total} ${scale.count} ${total}`,
      preserveAspectRatio: "none",
      "aria-hidden": "true",
    },
    Object.entries(layers).map(([kind, counts]) => svg(`path.${kind}`, { d: outline(counts) })),
  );
  const bars = barsOf(spans, total === 1)
    .filter((bar) => bar.end >= scale.from && bar.start <= scale.to)
    .map((bar, index) => {
      const lasting = spans
        .filter((s) => s.start <= bar.end && s.end >= bar.end)
        .map((s) => s.region);
      Object.assign(bar, {
        policy,
        regions,
        lasting: lasting.length < total ? lasting.sort() : regions,
      });
      return barElement(bar, `${policy} ${index}`, total, scale, hands);
    });
  const add = () => compose({ op: "add", policy, start: isoOf(world.last + 1) });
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
  const { level } = bar.spans[0];
  const where =
    total > 1
      ? `, with ${counted(bar.spans.length, "start")}`
      : level !== 1
        ? `, at level ${level}`
        : "";
  const label = `${titled(bar.policy)} ${during(isoOf(bar.start), isoOf(bar.end))}${where}`;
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
function outline(counts) {
  let path = "M0 0";
  counts.forEach((count, day) => {
    if (count !== counts[day - 1]) path += `H${day}V${-count}`;
  });
  return `${path}H${counts.length}V0Z`;
}
