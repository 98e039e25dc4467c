"""Policy spans, and the calendar that they come to."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from model.axes import Calendar, Index

OPEN = 10**8
"""The end of a span that is still in force."""


@dataclass(frozen=True, eq=False)
class Spans:
    """Parallel arrays, one item a span. Spans of one policy in one region never overlap.

    `start` and `end` are inclusive calendar days counted from the panel's first date, also in
    weekly data. A span that began before that date has a negative start.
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

    def calendar(self, shape: tuple[int, int, int], step_days: int) -> Calendar:
        """Lay the spans on a grid. A week ends on its date, and is on if most of its days are."""
        steps, regions, policies = shape
        days = steps * step_days
        start, stop = np.clip([self.start + step_days - 1, self.end + step_days], 0, days)
        span, day = replace(self, start=start, end=stop - 1).days()
        daily = np.zeros((days, regions, policies), np.float32)
        daily[day, self.region[span], self.policy[span]] = self.level[span]
        if step_days == 1:
            return daily
        weeks = daily.reshape(steps, step_days, regions, policies)
        days_on = np.count_nonzero(weeks, axis=1)
        return np.where(2 * days_on > step_days, weeks.max(axis=1), np.float32(0))
