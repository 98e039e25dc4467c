"""The four edits, applied in order to a calendar in days."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from model.axes import Index
from model.data.spans import OPEN, Spans
from model.errors import InvalidInput
from model.scenarios.record import Record
from model.scenarios.request import Add, Edit, Remove, Reorder, Shift
from model.scenarios.timeline import block


@dataclass(frozen=True, eq=False)
class Idle:
    """Regions in which an edit did nothing, or left a span where it was."""

    edit: int
    policy: int | None
    regions: Index
    reason: str


class Draft:
    """The calendar as the edits so far have left it."""

    def __init__(self, record: Record, edits: Sequence[Edit]) -> None:
        self._record = record
        self.timeline = record.days
        self.idle: list[Idle] = []
        self.named: set[int] = set()
        self.touched = np.zeros((len(record.policies.names), len(record.regions.names)), bool)
        """By policy and region: whether some edit changed a day, even one later changed back."""
        for number, edit in enumerate(edits):
            self._apply(number, edit)

    def _apply(self, number: int, edit: Edit) -> None:
        target = _target(number, edit, self._record)
        before = self.timeline
        match edit:
            case Remove():
                explained = self._remove(edit, target)
            case Add():
                explained = self._add(edit, target)
            case Shift():
                explained = self._shift(edit, target)
            case Reorder():
                explained = self._reorder(edit, target)
        changes = self.timeline.changes_from(before)
        self.touched[changes.policy, changes.region] = True
        self.named.update(target.named)

        unchanged = target.regions.copy()
        unchanged[changes.region] = False
        for reason, regions in explained.items():
            self._note(target, unchanged & regions, reason)
            unchanged &= ~regions

    def _remove(self, edit: Remove, target: "_Target") -> dict[str, np.ndarray]:
        self.timeline = self.timeline.painted(target.block(0))
        reason = "it was already off" if edit.policy else "no policy was on"
        return {f"{reason} on those days": target.regions}

    def _add(self, edit: Add, target: "_Target") -> dict[str, np.ndarray]:
        level = edit.level or self._record.usual_level[target.policies[0]]
        self.timeline = self.timeline.painted(target.block(level), only_where_off=not edit.level)
        return {"it was already on on those days": target.regions}

    def _shift(self, edit: Shift, target: "_Target") -> dict[str, np.ndarray]:
        spans, pinned = self._beginning_in(target)
        self._move(spans, spans.start + edit.days, edit.keep_length)
        return {
            "no span of it begins on those days": ~target.holding(spans) & ~pinned,
            "the shift leaves its days as they were": target.holding(spans),
        }

    def _reorder(self, edit: Reorder, target: "_Target") -> dict[str, np.ndarray]:
        spans, _ = self._beginning_in(target)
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
        self._move(spans.take(rows.ravel()), starts.ravel(), edit.keep_length)
        return {
            "not all of the policies begin on those days": ~complete,
            "the policies already begin in that order": complete,
        }

    def _beginning_in(self, target: "_Target") -> tuple[Spans, np.ndarray]:
        """The spans that can be moved, and the regions with one that cannot."""
        spans = self.timeline.spans
        spans = spans.take(
            (spans.policy == target.policies[:, None]).any(axis=0)
            & target.regions[spans.region]
            & (target.start <= spans.start)
            & (spans.start <= target.end)
        )
        pinned = target.holding(spans.take(spans.start <= 0))
        self._note(target, pinned, "a span in force on the data's first day cannot be shifted")
        return spans.take(spans.start > 0), pinned

    def _move(self, spans: Spans, start: Index, keep_length: bool) -> None:
        end = spans.end + start - spans.start if keep_length else spans.end
        lifted = self.timeline.painted(replace(spans, level=np.zeros_like(spans.level)))
        self.timeline = lifted.painted(replace(spans, start=start, end=end))

    def _note(self, target: "_Target", regions: np.ndarray, reason: str) -> None:
        if regions.any():
            policy = target.named[0] if len(target.named) == 1 else None
            self.idle.append(Idle(target.number, policy, np.flatnonzero(regions), reason))


@dataclass(frozen=True, eq=False)
class _Target:
    """What an edit points at."""

    number: int
    named: list[int]
    policies: Index
    regions: np.ndarray
    """A flag a region."""
    start: int
    end: int

    def block(self, level: float) -> Spans:
        return block(self.policies, np.flatnonzero(self.regions), self.start, self.end, level)

    def holding(self, spans: Spans) -> np.ndarray:
        return np.bincount(spans.region, minlength=len(self.regions)) > 0


def _target(number: int, edit: Edit, record: Record) -> _Target:
    field = f"edits.{number}"
    if isinstance(edit, Reorder):
        named = record.policies.each(edit.policies, f"{field}.policies")
    else:
        named = [] if edit.policy is None else [record.policies.one(edit.policy, f"{field}.policy")]
    regions = np.zeros(len(record.regions.names), bool)
    regions[record.regions.some(edit.regions, f"{field}.regions")] = True

    earliest, latest = record.first_date_in(0), record.date_of(record.last_reportable)
    for key, day, outside in [
        ("start", edit.start, edit.start and edit.start > latest),
        ("end", edit.end, edit.end and edit.end < earliest),
    ]:
        if outside:
            raise InvalidInput(
                f"The edit's `{key}` {day} is outside the days that can be answered. "
                f"Use a date from {earliest} to {latest}.",
                f"{field}.{key}",
                str(day),
            )
    return _Target(
        number,
        named,
        np.array(named or range(len(record.policies.names)), np.int64),
        regions,
        -OPEN if edit.start is None else record.day_of(edit.start),
        OPEN if edit.end is None else record.day_of(edit.end),
    )
