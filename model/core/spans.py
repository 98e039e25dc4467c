"""Policy spans, and the calendar that they come to."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from model.core.axes import Calendar, Index
from model.core.grid import TimeGrid

OPEN = 10**8
"""The end of a span that is still in force."""


@dataclass(frozen=True, eq=False)
class Spans:
    """Parallel arrays, one item a span. Spans of one policy in one region never overlap.

    `start` and `end` are inclusive calendar days counted from the panel's first date, whatever
    its step. A span that began before that date has a negative start.
    """

    region: Index
    policy: Index
    start: Index
    end: Index
    level: np.ndarray

    @classmethod
    def of(cls, calendar: Calendar) -> "Spans":
        """The runs of a daily calendar. A run that reaches its last day stays open."""
        padded = np.pad(calendar.transpose(1, 2, 0), ((0, 0), (0, 0), (1, 1))).astype(np.float32)
        changed = padded[..., 1:] != padded[..., :-1]
        region, policy, start = np.nonzero(changed & (padded[..., 1:] != 0))
        after = np.nonzero(changed & (padded[..., :-1] != 0))[2]
        end = np.where(after == len(calendar), OPEN, after - 1)
        return cls(region, policy, start, end, padded[region, policy, start + 1])

    @classmethod
    def joined(cls, parts: Sequence["Spans"]) -> "Spans":
        columns = zip(*(vars(part).values() for part in parts), strict=True)
        return cls(*map(np.concatenate, columns))

    def in_days(self, grid: TimeGrid) -> "Spans":
        """Spans that were counted in steps, from the first day of one to the last of another."""
        end = np.where(self.end == OPEN, OPEN, grid.last_day(self.end))
        return replace(self, start=grid.first_day(self.start), end=end)

    def days(self) -> tuple[Index, Index]:
        """Every day of every span, as the span's row and the day. None of them may be open."""
        length = self.end + 1 - self.start
        span = np.repeat(np.arange(len(length)), length)
        return span, np.arange(len(span)) - (np.cumsum(length) - length - self.start)[span]

    def take(self, rows: np.ndarray) -> "Spans":
        return Spans(
            self.region[rows], self.policy[rows], self.start[rows], self.end[rows], self.level[rows]
        )

    def known_on(self, day: int) -> "Spans":
        """What was known on `day`: nothing that starts later, and no end that had not passed."""
        known = self.take(self.start <= day)
        return replace(known, end=np.where(known.end >= day, OPEN, known.end))

    def calendar(self, shape: tuple[int, int, int], grid: TimeGrid) -> Calendar:
        """Lay the spans on a grid. A step is on, at its highest level, if most of its days are."""
        start = np.maximum(self.start, grid.first_day(0))
        end = np.minimum(self.end, grid.last_day(shape[0] - 1))
        seen = replace(self, start=start, end=end).take(start <= end)
        span, step = replace(
            seen, start=grid.holding(seen.start), end=grid.holding(seen.end)
        ).days()
        cell = (step, seen.region[span], seen.policy[span])
        calendar = np.zeros(shape, np.float32)
        if grid.step == "day":
            calendar[cell] = seen.level[span]
            return calendar
        first, last = grid.first_day(step), grid.last_day(step)
        covered = np.minimum(last, seen.end[span]) - np.maximum(first, seen.start[span]) + 1
        days_on = np.zeros(shape, np.int16)
        np.add.at(days_on, cell, covered)
        np.maximum.at(calendar, cell, seen.level[span])
        calendar[cell] *= 2 * days_on[cell] > last - first + 1
        return calendar
