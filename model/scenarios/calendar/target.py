"""What an edit points at, on the data's axes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date

import numpy as np

from model.core.axes import Index
from model.core.errors import InvalidInput
from model.core.grid import TimeGrid
from model.core.spans import OPEN, Spans
from model.scenarios.calendar.operations import Edit, Reorder, Swap, policies_of
from model.scenarios.calendar.steps import first_step, last_step
from model.scenarios.calendar.track import Track
from model.scenarios.data.record import Record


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

    @property
    def indices(self) -> Index:
        return self.regions.nonzero()[0]

    def steps(self, grid: TimeGrid) -> tuple[int, int]:
        """The first and the last step that have most of their days among its own."""
        first = first_step(grid, max(self.start, grid.first_day(0)))
        return first, OPEN if self.end == OPEN else last_step(grid, self.end)

    def block(self, policy: int, level: float) -> Spans:
        """All its days, in each of its regions."""
        regions = self.indices
        each = np.ones_like(regions)
        levels = np.full(len(regions), level, np.float32)
        return Spans(regions, policy * each, self.start * each, self.end * each, levels)

    def covered(self, track: Track) -> Spans:
        """The parts of spans that lie on its days."""
        spans = track.spans.take(self.regions[track.spans.region])
        start, end = np.maximum(spans.start, self.start), np.minimum(spans.end, self.end)
        return replace(spans, start=start, end=end)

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
    names, grid = policies_of(edit), record.grid
    key = "policies" if isinstance(edit, Reorder | Swap) else "policy"
    named = record.policies.each(names or (), f"{field}.{key}")
    regions = np.zeros(len(record.regions.names), bool)
    regions[record.regions.some(edit.regions, f"{field}.regions")] = True
    if edit.start and grid.step_holding(edit.start) > record.last_reportable:
        raise _out_of_reach(record, field, "start", edit.start)
    if edit.end and grid.step_holding(edit.end) < 0:
        raise _out_of_reach(record, field, "end", edit.end)
    return Target(
        named,
        range(len(record.policies.names)) if names is None else named,
        regions,
        -OPEN if edit.start is None else grid.day_of(edit.start),
        OPEN if edit.end is None else grid.day_of(edit.end),
    )


def _out_of_reach(record: Record, field: str, key: str, day: date) -> InvalidInput:
    return InvalidInput(
        f"The edit's `{key}` {day} is outside the days that can be answered. Use a date from "
        f"{record.grid.first_date_in(0)} to {record.grid.date_of(record.last_reportable)}.",
        f"{field}.{key}",
        str(day),
    )
