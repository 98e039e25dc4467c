// What dragging a bar does, and moving it with the keyboard.

import { datesOf, lifting, moveEnd, moveStart, startsOf } from "../edits.js";
import { h } from "../lib/dom.js";
import { ownEdits, state } from "../state.js";
import { drag } from "./drag.js";

/** Key presses closer together than this make one edit. */
const PAUSE_MS = 250;

const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

/** The timeline must not redraw while `isBusy()`, and is told by `redraw` when it may again. */
export function gestures(rows, { setEdits, compose }, redraw) {
  const { grid } = state.world;
  const tip = h("div.tip");
  let isBusy = false;
  let latest;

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

  /** `onMove(steps)` returns the steps that it allows, and `onDrop(steps)` the edits. */
  function grab(press, track, scale, { onMove, onDrop }) {
    if (press.button !== 0) return;
    press.stopPropagation();
    const stepsPerPixel = scale.count / track.clientWidth;
    let steps;
    isBusy = true;
    latest = drag(
      press,
      (pixels) => (steps = onMove(Math.round(pixels * stepsPerPixel))),
      (isDropped) => finish(isDropped && onDrop(steps)),
    );
  }

  function onTrack(track, policy, scale) {
    track.addEventListener("pointerdown", (press) => {
      const share = (press.clientX - track.getBoundingClientRect().left) / track.clientWidth;
      const anchor = Math.floor(scale.from + share * scale.count);
      const ghost = h("div.bar");
      const run = (steps) =>
        [anchor, clamp(anchor + steps, scale.from, scale.to)].sort((a, b) => a - b);
      grab(press, track, scale, {
        onMove(steps) {
          const { start, end } = datesOf(grid, ...run(steps));
          track.append(ghost);
          preview(ghost, scale, ...run(steps), grid.period(start, end));
          return steps;
        },
        onDrop: (steps) => [
          ...ownEdits(),
          { op: "add", policy, regions: state.regions, ...datesOf(grid, ...run(steps)) },
        ],
      });
    });
  }

  function onBar(element, bar, scale) {
    const isPulse = bar.end === bar.start;
    place(element, scale, bar.start, bar.end);

    const start = (keepLength) => ({
      onMove(wanted) {
        const last = keepLength ? scale.to : Math.min(bar.end, scale.to);
        const steps = clamp(wanted, Math.min(0, 1 - bar.start), last - bar.start);
        const text = `${grid.shifted(steps)}: ${grid.name(grid.firstDay(bar.start + steps))}`;
        preview(element, scale, bar.start + steps, bar.end + (keepLength ? steps : 0), text);
        return steps;
      },
      onDrop(steps) {
        if (!steps) return null;
        const edits = moveStart(grid, ownEdits(), bar, steps, keepLength);
        // The bar may be taken up again before the server's reply redraws it.
        bar.start += steps;
        bar.lastStart += steps;
        bar.end += keepLength ? steps : 0;
        return edits;
      },
    });

    const end = (edge = Math.min(bar.end, scale.to)) => ({
      onMove(wanted) {
        const steps = Math.max(wanted, bar.start - edge);
        const text = `Up to ${grid.name(grid.lastDay(edge + steps))}`;
        preview(element, scale, bar.start, edge + steps, text);
        return steps;
      },
      onDrop(steps) {
        if (!steps) return null;
        const edits = moveEnd(grid, ownEdits(), bar, edge + steps);
        bar.end = edge + steps;
        return edits;
      },
    });

    const openForm = () => compose({ ...lifting(grid, bar), starts: startsOf(grid, bar) });

    element.addEventListener("pointerdown", (press) => {
      const grip = !isPulse && ["start", "end"].find((name) => press.target.matches(`.${name}`));
      // A wave's outline is no one span's, so only a lone span is carried whole.
      const moves = grip === "end" ? end() : start(isPulse || (!grip && bar.spans.length === 1));
      grab(press, element.parentElement, scale, moves);
    });
    // A form that opened on release would be under the finger for the click that follows.
    element.addEventListener("click", () => latest?.wasDrag() || openForm());

    let [typed, timer] = [0, null];
    function nudge(steps) {
      const moves = start(isPulse);
      typed = moves.onMove(typed + steps);
      clearTimeout(timer);
      timer = setTimeout(() => {
        const edits = element.isConnected && moves.onDrop(typed);
        typed = 0;
        finish(edits);
      }, PAUSE_MS);
    }

    element.addEventListener("keydown", (event) => {
      const steps = event.shiftKey ? grid.stride : 1;
      const lift = () => {
        element.closest(".policy").firstChild.focus();
        setEdits([...ownEdits(), lifting(grid, bar)]);
      };
      const work = {
        ArrowLeft: () => nudge(-steps),
        ArrowRight: () => nudge(steps),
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
