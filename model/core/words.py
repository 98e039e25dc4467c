"""Dates and lists as a sentence gives them."""

from collections.abc import Sequence
from datetime import date


def long_date(day: date) -> str:
    return f"{day.day} {day:%B} {day.year}"


def listed(names: Sequence[str], most: int = 4) -> str:
    """`a`, `a and b`, or `a, b, c and 5 more`."""
    if len(names) == 1:
        return names[0]
    if len(names) > most:
        return f"{', '.join(names[: most - 1])} and {len(names) - most + 1:,} more"
    return f"{', '.join(names[:-1])} and {names[-1]}"
