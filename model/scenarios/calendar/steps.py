"""From the days that edits count in to the steps that the model sees."""

import numpy as np

from model.core.axes import Index
from model.core.grid import Count, TimeGrid

_ABOUT_WHOLE = 0.25
"""Days within this share of a step of whole steps mean whole steps: 360 for twelve months."""


def first_step(grid: TimeGrid, day: Count) -> Count:
    """The first step that has most of its days on or after `day`."""
    step = grid.holding(day)
    step += 2 * day > grid.first_day(step) + grid.last_day(step)
    return step


def last_step(grid: TimeGrid, day: Count) -> Count:
    """The last step that has most of its days on or before `day`."""
    step = grid.holding(day)
    step -= 2 * day < grid.first_day(step) + grid.last_day(step)
    return step


def whole_steps(grid: TimeGrid, days: int) -> int:
    """The months, quarters or years that so many days stand for, or 0 if they are just days."""
    steps = days / grid.mean_days
    return round(steps) if grid.by_month and abs(steps - round(steps)) <= _ABOUT_WHOLE else 0


def steps_lasting(grid: TimeGrid, days: int) -> int:
    """The fewest steps that last so many days."""
    return whole_steps(grid, days) or int(-(-days // grid.mean_days))


def days_between(grid: TimeGrid, first: Index, last: Index) -> Index:
    """How many days the steps from `first` to `last` have."""
    return np.asarray(grid.last_day(last) - grid.first_day(first) + 1)
