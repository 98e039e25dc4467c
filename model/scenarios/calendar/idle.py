"""Where a world's edits came to nothing, and why."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from model.scenarios.calendar.operations import Add, Edit, Remove, Reorder, Scale, Shift, Swap
from model.scenarios.calendar.target import Target
from model.scenarios.calendar.track import Track
from model.scenarios.calendar.window import Window
from model.scenarios.calendar.world import World
from model.scenarios.data.record import Record

_TELLING = 0.25
"""An edit that finds this share of its days already as it asks is not the change that it seems."""


@dataclass(frozen=True, eq=False)
class Idle:
    edit: int | None
    """None where no one edit is the cause."""
    policy: int | None
    regions: np.ndarray
    """A flag a region."""
    reason: str
    share: float = 1
    """Of the edit's days in those regions, where it did change the others."""


@lru_cache(2)
def idle(record: Record, world: World, window: Window) -> list[Idle]:
    """Kept for a moment, as an answer's changes and its cautions both need it."""
    return list(_idle(record, world, window))


def _idle(record: Record, world: World, window: Window) -> Iterator[Idle]:
    undone = np.zeros((len(record.policies.names), len(record.regions.names)), bool)
    for number, (edit, target, before, after) in enumerate(world.draft.stages()):
        is_whole = before is record.steps and after is world.timeline
        changed = world.asked if is_whole else after.changes_from(before)
        undone[changed.policy, changed.region] = True
        tracks = [before.tracks[policy] for policy in target.policies]
        moved = target.holding(changed)
        policy = target.named[0] if len(target.named) == 1 else None
        for reason, regions in _reasons(edit, target, tracks, target.regions & ~moved).items():
            if regions.any():
                yield Idle(number, policy, regions, reason)
        if policy is not None and moved.any():
            last = record.grid.last_day(window.end)
            yield from _partly_so(number, edit, target, tracks[0], moved, last)

    for number, solved in world.solved.items():
        if solved.start > solved.end:
            _, target = world.draft.edits[number]
            reason = f"its dates do not cover most of any {record.grid.step}"
            yield Idle(number, next(iter(target.named), None), target.regions, reason)

    undone[world.asked.policy, world.asked.region] = False
    reason, step = "the edits cancel out", record.grid.step
    if step != "day":
        rule = f"a policy counts for a {step} only if it is in force for most of that {step}"
        reason += f", or change too few days ({rule})"
    for policy in np.flatnonzero(undone.any(axis=1)).tolist():
        yield Idle(None, policy, undone[policy], reason)


def _reasons(
    edit: Edit, target: Target, tracks: list[Track], unchanged: np.ndarray
) -> dict[str, np.ndarray]:
    """Each with a flag for the regions that it fits."""
    when = "in that period" if edit.start or edit.end else "there"
    match edit:
        case Scale(factor=1):
            return {"a factor of 1 changes nothing": unchanged}
        case Remove() | Scale() if len(target.named) == 1:
            return {f"it was already off {when}": unchanged}
        case Remove() | Scale():
            return {f"no such policy was in force {when}": unchanged}
        case Add():
            return {f"it was already on {when}": unchanged}
        case Shift():
            lacking = f"{'it does not begin' if len(tracks) == 1 else 'no policy begins'} {when}"
            same, needed = "the shift leaves its days as they were", np.any
        case Reorder() | Swap():
            lacking, needed = f"not all of the policies begin {when}", np.all
            order = "on the same day" if isinstance(edit, Swap) else "in that order"
            same = f"the policies already begin {order}"
        case _:
            return {}
    # A pinned span is told of even where the region's other spans did move.
    pinned = np.any([target.holding(target.pinned(track)) for track in tracks], axis=0)
    movable = needed([target.holding(target.movable(track)) for track in tracks], axis=0)
    return {
        lacking: unchanged & ~pinned & ~movable,
        same: unchanged & ~pinned & movable,
        "it was already in force on the data's first day, so it has no start to move": pinned,
    }


def _partly_so(
    number: int, edit: Edit, target: Target, track: Track, moved: np.ndarray, last_day: int
) -> Iterator[Idle]:
    """Only days that the author gave count: without a start, all know that it began late."""
    start, end = max(target.start, track.first_day), min(target.end, last_day)
    adds = isinstance(edit, Add) and edit.level is None
    if start <= end and (adds or (isinstance(edit, Remove) and edit.start)):
        days_on = track.days_on(moved.nonzero()[0], np.array(start), np.array(end))
        on = int(days_on.sum()) / (len(days_on) * (end - start + 1))
        if (share := on if adds else 1 - on) >= _TELLING:
            reason = f"it was already {'on' if adds else 'off'}"
            yield Idle(number, track.policy, moved, reason, min(share, 0.99))
