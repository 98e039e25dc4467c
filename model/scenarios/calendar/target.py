"""What an edit points at, on the data's axes."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np

from model.core.errors import InvalidInput
from model.core.spans import OPEN, Spans
from model.scenarios.calendar.track import Track
from model.scenarios.record import Record
from model.scenarios.request import Edit, Reorder


@dataclass(frozen=True, eq=False)
class Target:
    named: list[int]
    """The policies that the edit names, in its order."""
    policies: Sequence[int]
    """Those, or all when it names none."""
    regions: np.ndarray
    """A flag a region."""
    start: int
    end: int

    def block(self, policy: int, level: float) -> Spans:
        """All its days, in each of its regions."""
        (regions,) = self.regions.nonzero()
        each = np.ones_like(regions)
        levels = np.full(len(regions), level, np.float32)
        return Spans(regions, policy * each, self.start * each, self.end * each, levels)

    def movable(self, track: Track) -> Spans:
        """The spans that begin on its days, but for those that are `pinned`."""
        return self._beginning(track.spans, max(self.start, 1), self.end)

    def pinned(self, track: Track) -> Spans:
        """A span in force on the first day has no start in the data."""
        return self._beginning(track.spans, self.start, min(self.end, 0))

    def holding(self, spans: Spans) -> np.ndarray:
        """A flag a region: whether it has one of the spans."""
        return np.bincount(spans.region, minlength=len(self.regions)) > 0

    def _beginning(self, spans: Spans, first: int, last: int) -> Spans:
        start = spans.start
        return spans.take(self.regions[spans.region] & (first <= start) & (start <= last))


def target_of(edit: Edit, record: Record, field: str) -> Target:
    if isinstance(edit, Reorder):
        named = record.policies.each(edit.policies, f"{field}.policies")
    else:
        named = [] if edit.policy is None else [record.policies.one(edit.policy, f"{field}.policy")]
    regions = np.zeros(len(record.regions.names), bool)
    regions[record.regions.some(edit.regions, f"{field}.regions")] = True
    if edit.start and record.step_holding(edit.start) > record.last_reportable:
        raise _out_of_reach(record, field, "start", edit.start)
    if edit.end and record.step_holding(edit.end) < 0:
        raise _out_of_reach(record, field, "end", edit.end)
    return Target(
        named,
        named or range(len(record.policies.names)),
        regions,
        -OPEN if edit.start is None else record.day_of(edit.start),
        OPEN if edit.end is None else record.day_of(edit.end),
    )


def _out_of_reach(record: Record, field: str, key: str, day: date) -> InvalidInput:
    return InvalidInput(
        f"The edit's `{key}` {day} is outside the days that can be answered. Use a date from "
        f"{record.first_date_in(0)} to {record.date_of(record.last_reportable)}.",
        f"{field}.{key}",
        str(day),
    )
