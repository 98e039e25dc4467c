"""Finding the name that a user meant."""

from collections.abc import Collection

from model.core.errors import unknown_name
from model.core.names import fold


def match(kind: str, typed: str, known: Collection[str], field: str | None) -> str:
    """The known name that differs from `typed` by no more than letter case and spaces."""
    if typed in known:
        return typed
    for name in known:
        if fold(name) == fold(typed):
            return name
    raise unknown_name(kind, typed, known, field)
