"""Where a scenario's edits came to nothing, and why."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from model.scenarios.calendar.target import Target
from model.scenarios.calendar.track import Track
from model.scenarios.request import Add, Edit, Remove, Shift
from model.scenarios.resolve import Resolved


@dataclass(frozen=True, eq=False)
class Idle:
    edit: int | None
    """None where no one edit is the cause."""
    policy: int | None
    regions: np.ndarray
    """A flag a region."""
    reason: str


def idle(resolved: Resolved) -> Iterator[Idle]:
    record = resolved.record
    undone = np.zeros((len(record.policies.names), len(record.regions.names)), bool)
    for number, (edit, target, before, after) in enumerate(resolved.draft.stages()):
        is_whole = before is record.steps and after is resolved.timeline
        changed = resolved.asked if is_whole else after.changes_from(before)
        undone[changed.policy, changed.region] = True
        tracks = [before.tracks[policy] for policy in target.policies]
        unchanged = target.regions & ~target.holding(changed)
        policy = target.named[0] if len(target.named) == 1 else None
        for reason, regions in _reasons(edit, target, tracks, unchanged).items():
            if regions.any():
                yield Idle(number, policy, regions, reason)

    undone[resolved.asked.policy, resolved.asked.region] = False
    reason = "the edits cancel out"
    if record.step_days > 1:
        reason += ", or change too few days to turn any week"
    for policy in np.flatnonzero(undone.any(axis=1)).tolist():
        yield Idle(None, policy, undone[policy], reason)


def _reasons(
    edit: Edit, target: Target, tracks: list[Track], unchanged: np.ndarray
) -> dict[str, np.ndarray]:
    """Each with a flag for the regions that it fits."""
    if isinstance(edit, Remove):
        reason = "it was already off then" if edit.policy else "no policy was in force then"
        return {reason: unchanged}
    if isinstance(edit, Add):
        return {"it was already on then": unchanged}
    if isinstance(edit, Shift):
        lacking = "no span of it begins on those days"
        same = "the shift leaves its days as they were"
    else:
        lacking = "not all of the policies begin on those days"
        same = "the policies already begin in that order"
    # A pinned span is told of even where the region's other spans did move.
    pinned = np.any([target.holding(target.pinned(track)) for track in tracks], axis=0)
    movable = np.all([target.holding(target.movable(track)) for track in tracks], axis=0)
    return {
        lacking: unchanged & ~pinned & ~movable,
        same: unchanged & ~pinned & movable,
        "a span in force on the data's first day cannot be shifted": pinned,
    }
