"""The steps that an answer reports."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from math import ceil

import numpy as np

from model.core.card import Card
from model.core.errors import InvalidInput, TooLarge
from model.core.words import duration
from model.scenarios.calendar.operations import Reorder, Shift, Swap
from model.scenarios.calendar.world import World
from model.scenarios.data.record import Record
from model.scenarios.limits import MAX_CELLS

_LAGS = 2
"""Nearly all of an effect has shown after twice its mean delay."""


@dataclass(frozen=True)
class Window:
    start: int
    end: int
    """Inclusive."""

    @property
    def steps(self) -> range:
        return range(self.start, self.end + 1)


def choose_window(
    record: Record,
    card: Card,
    start: date | None,
    end: date | None,
    usual_start: int,
    worlds: Sequence[World] = (),
) -> Window:
    """The steps dated from `start` to `end`. By default they cover the worlds' edits."""
    grid = record.grid
    first = usual_start
    if start is not None:
        first = _reportable(record, "start", start, grid.step_holding(start))
    if end is None:
        first = _reportable(record, "start", grid.date_of(first), first)
        last = _usual_end(record, card, first, usual_start, worlds)
    else:
        last = _reportable(record, "end", end, grid.step_of(end))
        if start is None and first > last:
            # Refusing would sink the part of a sweep that changes nothing in time.
            first = max(0, last - grid.window + 1)
        elif start is not None and end < start:
            raise InvalidInput(
                f"`end` {end} is before `start` {start}. "
                f"Use a date from {start} to {grid.date_of(record.last_reportable)}.",
                "end",
                end.isoformat(),
            )
    last = max(first, last)
    _check_size(record, min(first, usual_start, record.as_of + 1), last)
    return Window(first, last)


def _usual_end(
    record: Record, card: Card, first: int, changed: int, worlds: Sequence[World]
) -> int:
    grid = record.grid
    lags = [days / grid.mean_days for days in card.lag_days.values()] or [0]
    lag = max(1, ceil(_LAGS * max(lags)))
    steps = (step for world in worlds for step in _last_steps(record, world))
    edited = max(steps, default=first - lag)
    if edited + min(lags) < record.as_of:
        # The tail of an effect is not worth a forecast, whose error would blur all the rest.
        lag = min(lag, record.as_of - edited)
    if card.dynamics == "persistence" and max(first, edited) <= record.as_of:
        # Such a policy's effect lasts, and all the record since it began is evidence of it.
        return record.as_of
    if card.dynamics == "persistence":
        # For the same reason, a policy that begins in the future gets a whole window of its own.
        starts = (edit.start for world in worlds for edit, _ in world.draft.edits if edit.start)
        if (latest := max(map(grid.step_holding, starts), default=0)) > record.as_of:
            edited = max(edited, latest + grid.window - 1 - lag)
    # A window that nobody asked for is cut short, rather than refused for its size.
    reach = min(edited + lag, min(first, changed, record.as_of + 1) + _longest(record) - 1)
    return min(max(first + grid.window - 1, reach), record.last_reportable)


def _last_steps(record: Record, world: World) -> Iterator[int]:
    """Steps that the edits name, or move a span to or from."""
    grid, asked = record.grid, world.asked
    for edit, target in world.draft.edits:
        days = edit.days if isinstance(edit, Shift) else 0
        # An end that no window can reach, such as 9999-12-31, stands for none.
        ends = edit.end and grid.step_of(edit.end) <= record.last_reportable
        if dated := edit.end if ends else edit.start:
            yield grid.holding(grid.day_of(dated) + max(days, 0))
        if isinstance(edit, Shift | Reorder | Swap):
            moved = asked.take(np.isin(asked.policy, target.policies))
            ends_at = np.minimum(moved.end + 1, moved.start + ceil(abs(days) / grid.mean_days))
            yield from ends_at.tolist()


def _reportable(record: Record, field: str, day: date, step: int) -> int:
    grid, last = record.grid, record.last_reportable
    if not 0 <= step <= last:
        ahead = duration(grid, grid.days_in(last - record.as_of))
        why = "before the data" if step < 0 else f"over {ahead} past `as_of`"
        raise InvalidInput(
            f"`{field}` {day} is {why}. Use a date from {grid.date_of(0)} to {grid.date_of(last)}.",
            field,
            day.isoformat(),
        )
    return step


def _longest(record: Record) -> int:
    return max(1, MAX_CELLS // (len(record.regions.names) * len(record.outcomes)))


def _check_size(record: Record, first: int, last: int) -> None:
    """For the steps that are solved, which may begin before those that are reported."""
    if last - first >= (longest := _longest(record)):
        date_of = record.grid.date_of
        raise TooLarge(
            f"An answer works through at most {MAX_CELLS:,} values: regions x dates x outcomes. "
            f"From {date_of(first)}, use an `end` of {date_of(first + longest - 1)} or earlier.",
            "end",
            date_of(last).isoformat(),
        )
