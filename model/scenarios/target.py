"""What an edit points at, on the data's axes."""

from dataclasses import dataclass

import numpy as np

from model.axes import Index
from model.data.spans import OPEN, Spans
from model.errors import InvalidInput
from model.scenarios.record import Record
from model.scenarios.request import Edit, Reorder


@dataclass(frozen=True, eq=False)
class Target:
    named: list[int]
    """The policies that the edit names, in its order."""
    policies: Index
    """Those, or all when it names none."""
    regions: np.ndarray
    """A flag a region."""
    start: int
    end: int

    def block(self, level: float) -> Spans:
        """All its days, for each of its policies in each of its regions."""
        regions = np.flatnonzero(self.regions)
        count = len(self.policies) * len(regions)
        return Spans(
            np.tile(regions, len(self.policies)),
            np.repeat(self.policies, len(regions)),
            np.full(count, self.start),
            np.full(count, self.end),
            np.full(count, level, np.float32),
        )

    def beginning_in(self, spans: Spans) -> Spans:
        return spans.take(
            (spans.policy == self.policies[:, None]).any(axis=0)
            & self.regions[spans.region]
            & (self.start <= spans.start)
            & (spans.start <= self.end)
        )

    def holding(self, spans: Spans) -> np.ndarray:
        """A flag a region: whether it has one of the spans."""
        return np.bincount(spans.region, minlength=len(self.regions)) > 0


def target_of(edit: Edit, record: Record, field: str) -> Target:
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
    return Target(
        named,
        np.array(named or range(len(record.policies.names)), np.int64),
        regions,
        -OPEN if edit.start is None else record.day_of(edit.start),
        OPEN if edit.end is None else record.day_of(edit.end),
    )
