// Dragging bars, and moving them with the keyboard.

import { moveEnd, moveStart, removeBar, startsOf } from "../edits.js";
import { isoOf, period, shortDate } from "../lib/days.js";
import { h } from "../lib/dom.js";
import { shifted } from "../lib/words.js";
import { state } from "../state.js";

/** Key presses closer together than this make one edit. */
const PAUSE_MS = 250;
/** A pointer that moves less than this has clicked. */
const SLOP_PX = 3;

/** The timeline must not redraw while `isBusy()`, and is told by `redraw` when it may again. */
export function gestures(rows, { setEdits, compose }, redraw) {
  const { world } = state;
  const step = world.stepDays;
  const tip = h("div.tip");
  let isBusy = false;

  function place(element, scale, start, end) {
    element.style.left = scale.at(start);
    element.style.width = `calc(${scale.at(end + 1)} - ${scale.at(start)})`;
  }

  function preview(element, scale, start, end, text) {
    isBusy = true;
    place(element, scale, start, end);
    element.classList.add("moving");
    element.closest(".policy").dataset.touched = "yes";
    tip.textContent = text;
    tip.style.setProperty("--at", element.style.left);
    element.parentElement.append(tip);
  }

  /** Without edits, the gesture came to nothing. */
  function finish(edits) {
    isBusy = false;
    tip.remove();
    if (edits) setEdits(edits);
    else redraw();
  }

  /** Calls `onMove(days)` as the pointer moves, and `onDrop(days)` if it ends somewhere new. */
  function drag(event, track, scale, { onMove, onDrop, onClick }) {
    if (event.button !== 0) return;
    event.stopPropagation();
    const over = new AbortController();
    const listen = (type, handler) => addEventListener(type, handler, { signal: over.signal });
    const daysPerPixel = scale.count / track.clientWidth;
    let days = null;
    const stop = (edits) => {
      over.abort();
      finish(edits);
    };
    isBusy = true;
    listen("pointermove", ({ clientX }) => {
      const pixels = clientX - event.clientX;
      if (days === null && Math.abs(pixels) < SLOP_PX) return;
      days = onMove(step * Math.round((pixels * daysPerPixel) / step));
    });
    listen("pointerup", () => {
      stop(days === null ? null : onDrop(days));
      if (days === null) onClick?.();
    });
    listen("pointercancel", () => stop());
    listen("keydown", ({ key }) => key === "Escape" && stop());
  }

  function onTrack(track, policy, scale) {
    track.addEventListener("pointerdown", (event) => {
      const share = (event.clientX - track.getBoundingClientRect().left) / track.clientWidth;
      const anchor =
        world.first + step * Math.floor((scale.from + share * scale.count - world.first) / step);
      const ghost = h("div.bar");
      const run = (days) => [
        Math.max(scale.from, anchor + Math.min(0, days)),
        Math.min(scale.to, anchor + Math.max(0, days) + step - 1),
      ];
      drag(event, track, scale, {
        onMove(days) {
          track.append(ghost);
          preview(ghost, scale, ...run(days), period(...run(days).map(isoOf)));
          return days;
        },
        onDrop(days) {
          const [start, end] = run(days).map(isoOf);
          return [
            ...state.scenario.edits,
            { op: "add", policy, regions: state.regions, start, end },
          ];
        },
      });
    });
  }

  function onBar(element, bar, scale) {
    const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
    const isPulse = bar.end - bar.start < step;
    place(element, scale, bar.start, bar.end);

    const start = (keepLength) => ({
      onMove(wanted) {
        const latest = keepLength ? scale.to : Math.min(bar.end, scale.to);
        const days = clamp(
          wanted,
          Math.min(0, world.first + step - bar.start),
          step * Math.floor((latest - bar.start) / step),
        );
        const text = `${shifted(days)}: ${shortDate(isoOf(bar.start + days))}`;
        preview(element, scale, bar.start + days, bar.end + (keepLength ? days : 0), text);
        return days;
      },
      onDrop(days) {
        if (!days) return null;
        const edits = moveStart(world, state.scenario.edits, bar, days, keepLength);
        // The bar may be taken up again before the answer redraws it.
        bar.start += days;
        bar.lastStart += days;
        bar.end += keepLength ? days : 0;
        return edits;
      },
    });

    const end = () => {
      const edge = Math.min(
        bar.end,
        world.first + step * Math.floor((scale.to + 1 - world.first) / step) - 1,
      );
      return {
        onMove(wanted) {
          const days = Math.max(wanted, bar.start + step - 1 - edge);
          preview(element, scale, bar.start, edge + days, `Up to ${shortDate(isoOf(edge + days))}`);
          return days;
        },
        onDrop(days) {
          if (!days) return null;
          const edits = moveEnd(state.scenario.edits, bar, edge + days);
          bar.end = edge + days;
          return edits;
        },
      };
    };

    const openForm = () => {
      const { policy, regions } = bar;
      const whole = { op: "remove", start: isoOf(bar.start), end: isoOf(bar.end) };
      compose({ policy, regions, ...whole, starts: startsOf(world, bar) });
    };

    element.addEventListener("pointerdown", (event) => {
      const grip = isPulse
        ? null
        : ["start", "end"].find((name) => event.target.matches(`.${name}`));
      // A wave's outline is no one span's, so only a lone span is carried whole.
      const moves = grip === "end" ? end() : start(isPulse || (!grip && bar.spans.length === 1));
      drag(event, element.parentElement, scale, { ...moves, onClick: openForm });
    });

    let [typed, timer] = [0, null];
    function nudge(days) {
      const moves = start(isPulse);
      typed = moves.onMove(typed + days);
      clearTimeout(timer);
      timer = setTimeout(() => {
        const edits = element.isConnected && moves.onDrop(typed);
        typed = 0;
        finish(edits);
      }, PAUSE_MS);
    }

    element.addEventListener("keydown", (event) => {
      const days = event.shiftKey ? 7 : step;
      const lift = () => {
        element.closest(".policy").firstChild.focus();
        setEdits(removeBar(state.scenario.edits, bar));
      };
      const work = {
        ArrowLeft: () => nudge(-days),
        ArrowRight: () => nudge(days),
        ArrowUp: () => focusNear(element, -1),
        ArrowDown: () => focusNear(element, 1),
        Delete: lift,
        Backspace: lift,
        Enter: openForm,
        " ": openForm,
      }[event.key];
      if (!work || event.altKey || event.ctrlKey || event.metaKey) return;
      event.preventDefault();
      work();
    });
  }

  /** The first bar of the next policy that has one. */
  function focusNear(element, direction) {
    const firsts = [...rows.querySelectorAll(".policy")].flatMap(
      (row) => row.querySelector(".bar") ?? [],
    );
    firsts[firsts.indexOf(element.parentElement.querySelector(".bar")) + direction]?.focus();
  }

  return { onTrack, onBar, isBusy: () => isBusy };
}
