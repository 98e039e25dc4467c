"""One error hierarchy. Every message names the cause and, where there is one, the fix."""

from collections.abc import Iterable
from difflib import get_close_matches


class WhatifError(Exception):
    """A failure whose message is written for the user."""


class InvalidInput(WhatifError):
    """A file or request that cannot be used as it is."""

    def __init__(self, message: str, field: str | None = None, value: object = None) -> None:
        super().__init__(message)
        self.field = field
        self.value = value


class TooLarge(InvalidInput):
    """Input past a stated size limit."""


class NonFinite(WhatifError):
    """A solve or a fit produced a number that is not finite."""


class CorruptFile(WhatifError):
    """A stored dataset or checkpoint cannot be read."""


def suggestion(value: str, known: Iterable[str]) -> str:
    """Offer the nearest known name, or a few of the names when none is near."""
    by_folded = {name.casefold(): name for name in known}
    if near := get_close_matches(value.strip().casefold()[:200], by_folded, n=1, cutoff=0.5):
        return f"Did you mean {by_folded[near[0]]!r}?"
    names = sorted(by_folded.values())
    if not names:
        return "There are none."
    return f"Choose from {', '.join(names[:12])}{', ...' if len(names) > 12 else '.'}"


def unknown_name(kind: str, value: str, known: Iterable[str], field: str | None) -> InvalidInput:
    return InvalidInput(f"No {kind} {value!r}. {suggestion(value, known)}", field, value)
