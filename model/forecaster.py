"""The one interface that every method stands behind."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Protocol

from model.axes import Calendar, Draws
from model.data.panel import Panel


@dataclass(frozen=True, eq=False)
class Rollout:
    """Paired draws of one calendar and of the baseline, over the reported days.

    Both are finite and must not be written to. A draw axis of length 1 stands for a value that
    is the same in every draw, such as an observed baseline. A missing day holds the model's
    estimate. Before the first changed day the two are exactly equal.
    """

    baseline: Draws
    scenario: Draws


class Forecaster(Protocol):
    @property
    def outcomes(self) -> tuple[str, ...]: ...

    def roll_out(
        self, history: Panel, calendars: Iterable[Calendar], start: int
    ) -> Iterator[Rollout]:
        """Predict each calendar from the same draws, so that all differences are paired.

        `history` ends on `as_of` and has the model's policies. Work that depends on it alone is
        kept for as long as the caller keeps that object, so reuse it between calls. A calendar
        runs from the panel's first day to the last reported day, and is compared with
        `history.held(len(calendar))`. Days from `start` on are reported. The numbers for one
        calendar depend on neither the other calendars nor the window.

        Raises `NonFinite` when the solve diverges.
        """
