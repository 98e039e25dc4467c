"""Alternatives that are solved together, each from its own first changed day."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from jaxtyping import Bool, Int

from model.core.forecaster import Alternative
from model.core.spans import Spans


class Stack:
    """All are solved for as many days as the longest needs. No day depends on a later one."""

    def __init__(self, alternatives: Sequence[Alternative]) -> None:
        self.alternatives = alternatives
        self.first, self.start, self.stop = np.array(
            [(one.first, one.start, one.stop) for one in alternatives]
        ).T
        self.days = int((self.stop - self.first).max())
        self.changes = Spans.joined([one.changes for one in alternatives])
        counts = [len(one.changes.level) for one in alternatives]
        self.owner = np.repeat(np.arange(len(alternatives)), counts)
        """The alternative that each of the changes belongs to."""

    def __len__(self) -> int:
        return len(self.alternatives)

    @property
    def day(self) -> Int[np.ndarray, "day alternative"]:
        """Which day each solved day is. Those past an alternative's end repeat its last."""
        return np.asarray(np.minimum(self.first + np.arange(self.days)[:, None], self.stop - 1))

    @property
    def reported(self) -> Bool[np.ndarray, "day alternative"]:
        day = self.first + np.arange(self.days)[:, None]
        return np.asarray((self.start <= day) & (day < self.stop))

    def edited(self, regions: int) -> Bool[np.ndarray, "alternative region"]:
        edited = np.zeros((len(self), regions), bool)
        edited[self.owner, self.changes.region] = True
        for row, one in zip(edited, self.alternatives, strict=True):
            for where in [a.regions for a in one.assumptions] + [r.regions for r in one.rules]:
                row[where] = True
        return edited


def stacks(alternatives: Iterable[Alternative], most_days: int) -> Iterator[Stack]:
    """In order, each as many as come to at most so many solved days in all, or else just one.

    One with rules is alone, since its calendar differs between draws.
    """
    taken: list[Alternative] = []
    longest = 0
    for alternative in alternatives:
        days = max(1, alternative.stop - alternative.first)
        full = (len(taken) + 1) * max(longest, days) > most_days
        if taken and (full or alternative.rules or taken[0].rules):
            yield Stack(taken)
            taken, longest = [], 0
        taken.append(alternative)
        longest = max(longest, days)
    if taken:
        yield Stack(taken)
