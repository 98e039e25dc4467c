"""The four edits, applied in order to a calendar in days."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from model.axes import Index
from model.data.spans import Spans
from model.scenarios.record import Record
from model.scenarios.request import Add, Edit, Remove, Reorder, Shift
from model.scenarios.target import Target, target_of
from model.scenarios.timeline import Timeline

_Edited = tuple[Timeline, dict[str, np.ndarray]]
"""The new calendar, and reasons why a region may be unchanged, each with the regions it fits."""


@dataclass(frozen=True, eq=False)
class Idle:
    """Regions in which an edit did nothing, or left a span where it was."""

    edit: int
    policy: int | None
    regions: Index
    reason: str


class Draft:
    """The calendar as the edits leave it."""

    def __init__(self, record: Record, edits: Sequence[Edit]) -> None:
        self.timeline = record.days
        self.idle: list[Idle] = []
        self.named: set[int] = set()
        self.touched = np.zeros((len(record.policies.names), len(record.regions.names)), bool)
        """By policy and region: whether some edit changed a day, even one later changed back."""
        for number, edit in enumerate(edits):
            self._apply(number, edit, record)

    def _apply(self, number: int, edit: Edit, record: Record) -> None:
        target = target_of(edit, record, f"edits.{number}")
        before = self.timeline.part(target.policies)
        after, reasons = _edited(edit, target, before, record)
        self.timeline = self.timeline.with_part(target.policies, after)
        changes = after.changes_from(before)
        self.touched[changes.policy, changes.region] = True
        self.named.update(target.named)

        pinned = np.zeros_like(target.regions)
        if isinstance(edit, Shift | Reorder):
            pinned = target.holding(target.beginning_in(before.spans.take(before.spans.start <= 0)))
        unchanged = target.regions & ~target.holding(changes) & ~pinned
        idle = {reason: regions & unchanged for reason, regions in reasons.items()}
        idle["a span in force on the data's first day cannot be shifted"] = pinned
        policy = target.named[0] if len(target.named) == 1 else None
        self.idle += [
            Idle(number, policy, np.flatnonzero(regions), reason)
            for reason, regions in idle.items()
            if regions.any()
        ]


def _edited(edit: Edit, target: Target, timeline: Timeline, record: Record) -> _Edited:
    match edit:
        case Remove():
            reason = "it was already off then" if edit.policy else "no policy was in force then"
            return timeline.painted(target.block(0)), {reason: target.regions}
        case Add():
            block = target.block(edit.level or record.usual_level[target.named[0]])
            added = timeline.painted(block, only_where_off=edit.level is None)
            return added, {"it was already on then": target.regions}
        case Shift():
            return _shifted(edit, target, timeline)
        case Reorder():
            return _reordered(edit, target, timeline)


def _shifted(edit: Shift, target: Target, timeline: Timeline) -> _Edited:
    spans = _movable(target, timeline)
    return _moved(timeline, spans, spans.start + edit.days, edit.keep_length), {
        "no span of it begins on those days": ~target.holding(spans),
        "the shift leaves its days as they were": target.holding(spans),
    }


def _reordered(edit: Reorder, target: Target, timeline: Timeline) -> _Edited:
    spans = _movable(target, timeline)
    first = np.full((len(target.policies), len(target.regions)), -1)
    for place, policy in enumerate(target.policies):
        rows = np.flatnonzero(spans.policy == policy)
        regions, earliest = np.unique(spans.region[rows], return_index=True)
        first[place, regions] = rows[earliest]
    complete = first.min(axis=0) >= 0
    rows = first[:, complete]
    starts = np.sort(spans.start[rows], axis=0)
    if edit.gap_days is not None:
        starts = starts[0] + edit.gap_days * np.arange(len(starts))[:, None]
    return _moved(timeline, spans.take(rows.ravel()), starts.ravel(), edit.keep_length), {
        "not all of the policies begin on those days": ~complete,
        "the policies already begin in that order": complete,
    }


def _movable(target: Target, timeline: Timeline) -> Spans:
    """A span in force on the first day has no start in the data."""
    return target.beginning_in(timeline.spans.take(timeline.spans.start > 0))


def _moved(timeline: Timeline, spans: Spans, start: Index, keep_length: bool) -> Timeline:
    end = spans.end + start - spans.start if keep_length else spans.end
    lifted = timeline.painted(replace(spans, level=np.zeros_like(spans.level)))
    return lifted.painted(replace(spans, start=start, end=end))
