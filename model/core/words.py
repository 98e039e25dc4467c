"""Names, dates and lists as a sentence gives them."""

from collections.abc import Sequence
from datetime import date
from functools import lru_cache

from model.core.grid import TimeGrid


def spaced(name: str) -> str:
    return name.replace("_", " ")


def as_written(header: str) -> str:
    """A header as a sentence gives it. `Real_GDP` is `real GDP`: only inner capitals are meant."""
    words = spaced(header).split()
    return " ".join(word if word[1:] != word[1:].lower() else word.lower() for word in words)


def quoted(name: str) -> str:
    return f"“{spaced(name)}”"


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


@lru_cache(4096)
def long_date(day: date) -> str:
    return f"{day.day} {day:%B} {day.year}"


@lru_cache(4096)
def step_name(grid: TimeGrid, step: int) -> str:
    """`3 May 2020`, `the week ending 3 May 2020`, `May 2020`, `Q2 2020` or `2020`."""
    last = grid.date_of(step)
    if grid.step == "day":
        return long_date(last)
    if grid.step == "week":
        return f"the week ending {long_date(last)}"
    if grid.step == "month":
        return f"{last:%B} {last.year}"
    if grid.step == "quarter" and last.month % 3 == 0:
        return f"Q{last.month // 3} {last.year}"
    if grid.step == "year" and last.month == 12:
        return str(last.year)
    return f"the {grid.step} to {last:%B} {last.year}"


def period(grid: TimeGrid, first: int, last: int) -> str:
    """Some steps: `1989 to 2000`, or from the first of their days to the last."""
    if grid.by_month:
        ends = [step_name(grid, first), step_name(grid, last)]
    else:
        ends = [long_date(grid.first_date_in(first)), long_date(grid.date_of(last))]
    return " to ".join(dict.fromkeys(ends))


def duration(grid: TimeGrid, days: float) -> str:
    """In days or, where steps are longer than a week, in the nearest whole steps."""
    if grid.by_month:
        return counted(round(days / grid.mean_days), grid.step)
    return counted(round(days), "day")


def listed(names: Sequence[str], most: int | None = 4) -> str:
    """`a`, `a and b`, or `a, b, c and 5 more`. With no `most`, every one."""
    if len(names) == 1:
        return names[0]
    if most and len(names) > most:
        return f"{', '.join(names[: most - 1])} and {len(names) - most + 1:,} more"
    return f"{', '.join(names[:-1])} and {names[-1]}"
