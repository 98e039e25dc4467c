// Following a mouse or a finger along a track.

/** A pointer that ends less than this from where it began has clicked. */
const SLOP_PX = 2;
/** A finger slips further than that in a tap, but nobody places a bar in so short a time. */
const TAP = { ms: 120, px: 8 };

/**
 * Calls `onMove(pixels)` from when the press becomes a drag, and in the end `onEnd(isDropped)`.
 * Distance is also judged on release, since a browser reports no move of a finger that is short.
 */
export function drag(press, onMove, onEnd) {
  const over = new AbortController();
  const listen = (type, handler) => addEventListener(type, handler, { signal: over.signal });
  let isDrag = false;

  function move({ clientX, timeStamp }) {
    const pixels = clientX - press.clientX;
    const mayBeTap = press.pointerType === "touch" && timeStamp - press.timeStamp < TAP.ms;
    isDrag ||= Math.abs(pixels) >= (mayBeTap ? TAP.px : SLOP_PX);
    if (isDrag) onMove(pixels);
  }

  function stop(isDropped) {
    over.abort();
    onEnd(isDropped);
  }

  listen("pointermove", move);
  listen("pointerup", (release) => {
    move(release);
    stop(isDrag);
  });
  listen("pointercancel", () => stop(false));
  listen("keydown", ({ key }) => key === "Escape" && stop(false));
  return { wasDrag: () => isDrag };
}
