"""Something that a user should know about their data."""

from collections.abc import Iterable, Sequence
from datetime import date
from typing import TypeVar

from pydantic import BaseModel, Field

LISTED = 60

Item = TypeVar("Item")


class Note(BaseModel, frozen=True):
    kind: str = Field(examples=["gap", "revision", "backlog", "never_switches"])
    message: str
    column: str | None = None
    policies: tuple[str, ...] = ()
    regions: tuple[str, ...] = Field((), description=f"Those concerned, up to {LISTED}.")
    dates: tuple[date, ...] = Field((), description=f"Those concerned, up to {LISTED}.")


def listing(items: Sequence[str], total: int | None = None, shown: int = 5) -> str:
    """The first few of `total` items, and how many more there are."""
    more = (len(items) if total is None else total) - len(items[:shown])
    return ", ".join(items[:shown]) + (f" and {more:,} more" if more else "")


def first_few(items: Iterable[Item]) -> tuple[Item, ...]:
    return tuple(dict.fromkeys(items))[:LISTED]


def about(kind: str, regions: list[str], message: str) -> Note:
    """A note on some regions, whose names take the place of `{}`."""
    return Note(
        kind=kind, message=message.replace("{}", listing(regions)), regions=first_few(regions)
    )
