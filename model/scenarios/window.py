"""The steps that an answer reports."""

from dataclasses import dataclass
from datetime import date

from model.core.errors import InvalidInput, TooLarge
from model.scenarios.limits import MAX_CELLS, MAX_DAYS_AHEAD
from model.scenarios.record import Record

DEFAULT_DAYS = 84


@dataclass(frozen=True)
class Window:
    start: int
    end: int
    """Inclusive."""

    @property
    def steps(self) -> range:
        return range(self.start, self.end + 1)


def choose_window(record: Record, start: date | None, end: date | None, usual_start: int) -> Window:
    """The steps dated from `start` to `end`, by default twelve weeks from `usual_start`."""
    rest = record.steps_in(DEFAULT_DAYS) - 1
    first = usual_start
    if start is not None:
        first = _reportable(record, "start", start, record.step_holding(start))
    if end is None:
        first = _reportable(record, "start", record.date_of(first), first)
        last = min(first + rest, record.last_reportable)
    else:
        last = _reportable(record, "end", end, record.step_of(end))
        if start is None and first > last:
            # Refusing would sink the part of a sweep that changes nothing in time.
            first = max(0, last - rest)
        elif start is not None and end < start:
            raise InvalidInput(
                f"`end` {end} is before `start` {start}. "
                f"Use a date from {start} to {record.date_of(record.last_reportable)}.",
                "end",
                end.isoformat(),
            )
    last = max(first, last)
    _check_size(record, min(first, usual_start, record.as_of + 1), last)
    return Window(first, last)


def _reportable(record: Record, field: str, day: date, step: int) -> int:
    if not 0 <= step <= record.last_reportable:
        why = "before the data" if step < 0 else f"over {MAX_DAYS_AHEAD} days past `as_of`"
        raise InvalidInput(
            f"`{field}` {day} is {why}. Use a date from {record.date_of(0)} to "
            f"{record.date_of(record.last_reportable)}.",
            field,
            day.isoformat(),
        )
    return step


def _check_size(record: Record, first: int, last: int) -> None:
    """For the steps that are solved, which may begin before those that are reported."""
    longest = max(1, MAX_CELLS // (len(record.regions.names) * len(record.outcomes)))
    if last - first >= longest:
        raise TooLarge(
            f"An answer works through at most {MAX_CELLS:,} values: regions x dates x outcomes. "
            f"From {record.date_of(first)}, use an `end` of "
            f"{record.date_of(first + longest - 1)} or earlier.",
            "end",
            record.date_of(last).isoformat(),
        )
