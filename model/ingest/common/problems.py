"""All that is wrong with some files, so that one round of corrections is enough."""

from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from model.core.errors import InvalidInput, TooLarge

Result = TypeVar("Result")

_MOST = 8
"""More would not be read, and most then have one cause."""


class Problems(InvalidInput):
    """Several faults, a line each. Its field and value are the first one's."""

    def __init__(self, each: Sequence[InvalidInput]) -> None:
        super().__init__("\n".join(map(str, each)), each[0].field, each[0].value)
        self.each = list(each)


def each_of(error: InvalidInput) -> list[InvalidInput]:
    return error.each if isinstance(error, Problems) else [error]


def refuse_all(faults: Sequence[InvalidInput]) -> None:
    if faults := list({str(fault): fault for fault in faults}.values())[:_MOST]:
        raise faults[0] if len(faults) == 1 else Problems(faults)


def all_of(steps: Iterable[Callable[[], Result]]) -> list[Result]:
    """Take every step, though some fail. Only input past a limit stops the rest."""
    results, faults = [], []
    for step in steps:
        try:
            results.append(step())
        except TooLarge:
            raise
        except InvalidInput as error:
            faults += each_of(error)
    refuse_all(faults)
    return results
