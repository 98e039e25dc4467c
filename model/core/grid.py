"""Time: the only place that knows how long a step is.

A step is dated by its last day. Days are counted from the date of step 0, so the days of that
step are negative or zero.
"""

from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any, Literal, NamedTuple, TypeVar

import numpy as np

from model.core.axes import Index

Step = Literal["day", "week", "month", "quarter", "year"]
WEEK = 7

Count = TypeVar("Count", int, Index)


class _Unit(NamedTuple):
    days: float
    """On average."""
    months: int
    """Zero for a step that is always equally long."""
    window: int
    """Steps that a question covers by default: long enough for most of an effect to show."""
    season: int
    """Steps after which the pattern of reports repeats: weekdays, or the seasons of a year."""


_UNITS: dict[Step, _Unit] = {
    "day": _Unit(1, 0, 84, WEEK),
    "week": _Unit(WEEK, 0, 12, 1),
    "month": _Unit(365.25 / 12, 1, 24, 12),
    "quarter": _Unit(365.25 / 4, 3, 12, 4),
    "year": _Unit(365.25, 12, 10, 1),
}


def days_solved(step: Step) -> int:
    """The days that a step of an epidemic is solved in. Its lags are too short for weekly steps."""
    return round(_UNITS[step].days)


@dataclass(frozen=True)
class TimeGrid:
    step: Step
    first: date
    """The date of step 0. For months, quarters and years it is the last day of a month."""

    @property
    def mean_days(self) -> float:
        return _UNITS[self.step].days

    @property
    def by_month(self) -> bool:
        """Whether steps are made of whole months, and so differ in length."""
        return _UNITS[self.step].months > 0

    @property
    def window(self) -> int:
        return _UNITS[self.step].window

    @property
    def season(self) -> int:
        return _UNITS[self.step].season

    def last_day(self, step: Count) -> Count:
        unit = _UNITS[self.step]
        if not unit.months:
            return _like(step, step * int(unit.days))
        following = np.datetime64(self.first, "M") + (step * unit.months + 1)
        return _like(step, (following - np.datetime64(self.first) - 1).astype(np.int64))

    def first_day(self, step: Count) -> Count:
        return _like(step, self.last_day(step - 1) + 1)

    def holding(self, day: Count) -> Count:
        """The step that a day falls in."""
        unit = _UNITS[self.step]
        if not unit.months:
            return _like(day, -(-day // int(unit.days)))
        month = (np.datetime64(self.first) + day).astype("M8[M]")
        months = (month - np.datetime64(self.first, "M")).astype(np.int64)
        return _like(day, -(-months // unit.months))

    def day_of(self, day: date) -> int:
        return (day - self.first).days

    def date_of(self, step: int) -> date:
        return self.first + timedelta(self.last_day(int(step)))

    def first_date_in(self, step: int) -> date:
        return self.first + timedelta(self.first_day(int(step)))

    def step_holding(self, day: date) -> int:
        return self.holding(self.day_of(day))

    def step_of(self, day: date) -> int:
        """The last step dated on or before `day`."""
        return self.holding(self.day_of(day) + 1) - 1

    def steps_in(self, days: float) -> int:
        """How many whole steps make up so many days, at least one."""
        # The allowance lets 365 days count as a year, and 30 as a month.
        return max(1, int(days / self.mean_days + 0.02 * self.by_month))

    def days_in(self, steps: int) -> int:
        """How long so many steps last on average."""
        return round(steps * self.mean_days)


def _like(given: Count, counts: Any) -> Count:
    """An array for an array, and a plain number for a number."""
    same: Count = counts if isinstance(given, np.ndarray) else int(counts)
    return same
