"""The one interface that every method stands behind."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Protocol

import numpy as np
from jaxtyping import Bool, Float

from model.core.axes import Calendar, Draws, Index
from model.core.panel import Panel
from model.core.spans import Spans

DIVERGED = "The rollout did not stay finite. Try a shorter window or smaller edits, or retrain."


@dataclass(frozen=True, eq=False)
class Assumption:
    """A factor that the data never showed: on transmission in an epidemic, else on the outcome."""

    name: str
    """Assumptions of one name have the same draws, in every alternative."""
    regions: Index
    start: int
    end: int
    """Steps, both inclusive and before the alternative's `stop`."""
    low: float
    high: float
    """The 5% and 95% quantiles of a log-normal distribution."""


@dataclass(frozen=True, eq=False)
class Rule:
    """A policy that follows the scenario's own outcome, in each region and draw.

    From step `start` to step `end` it replaces the calendar. It begins as the calendar left it.
    """

    policy: int
    level: float
    outcome: int
    regions: Index
    start: int
    end: int
    on_above: Float[np.ndarray, " region"]
    off_below: Float[np.ndarray, " region"]
    """For each of `regions`, in the outcome's own unit: its mean over the last `memory` steps."""
    memory: int
    shortest: int
    """Steps for which it stays in force once it has begun."""


@dataclass(frozen=True, eq=False)
class Alternative:
    """A calendar, as its changes to `history.held(stop)`, to report on from `start` until `stop`.

    Changes are few where a whole calendar is large, so thousands of these are cheap to hand over.
    """

    changes: Spans
    """Counted in steps, and ending before `stop`. A level of zero switches a policy off."""
    start: int
    stop: int
    assumptions: tuple[Assumption, ...] = ()
    rules: tuple[Rule, ...] = ()

    @classmethod
    def of(cls, history: Panel, calendar: Calendar, start: int) -> "Alternative":
        stop = len(calendar)
        # Runs of zero are not spans, so a policy that is switched off is marked by -1.
        runs = Spans.of(np.where(calendar == 0, -1, calendar) * (calendar != history.held(stop)))
        end, level = np.minimum(runs.end, stop - 1), np.maximum(runs.level, 0)
        return cls(replace(runs, end=end, level=level), start, stop)

    @cached_property
    def first(self) -> int:
        """The first changed day; `stop` if there is none."""
        others = [one.start for one in self.assumptions] + [one.start for one in self.rules]
        return min([int(self.changes.start.min(initial=self.stop)), *others])

    def calendar(self, history: Panel) -> Calendar:
        calendar, changes = history.held(self.stop), self.changes
        span, day = changes.days()
        calendar[day, changes.region[span], changes.policy[span]] = changes.level[span]
        return calendar


@dataclass(frozen=True, eq=False)
class Rollout:
    """Paired draws of one alternative and of the baseline, over the reported days.

    Both are finite and must not be written to. A draw axis of length 1 stands for a value that
    is the same in every draw, such as an observed baseline. A missing day holds the model's
    estimate. Before the first changed day the two are exactly equal.
    """

    baseline: Draws
    scenario: Draws
    in_force: Float[np.ndarray, "rule day region draw"] | None = None
    """Where there are rules: 1 where a rule has its policy on."""


@dataclass(frozen=True, eq=False)
class Totals:
    """Draws of sums over the reported days, in float64. They are NaN where a solve diverged."""

    baseline: Float[np.ndarray, "*alternative outcome draw"]
    edited_regions: Float[np.ndarray, "*alternative outcome draw"]
    """The effect where the calendar changed."""
    spillover: Float[np.ndarray, "*alternative outcome draw"]
    """The effect everywhere else."""

    @property
    def effect(self) -> Float[np.ndarray, "*alternative outcome draw"]:
        return np.asarray(self.edited_regions + self.spillover)


class Forecaster(Protocol):
    """Every alternative is predicted from the same draws, so that all differences are paired.

    `history` ends on `as_of` and has the model's policies. Work that depends on it alone is kept
    for as long as the caller keeps that object, so reuse it between calls. The numbers of a day
    depend on neither the other alternatives nor the days that are reported.
    """

    @property
    def outcomes(self) -> tuple[str, ...]: ...

    @property
    def credited(self) -> Bool[np.ndarray, " draw"]:
        """The draws that credit policies with what all regions did together, when they switched
        at about the same time. The others go by differences in timing alone."""

    def roll_out(self, history: Panel, alternatives: Iterable[Alternative]) -> Iterator[Rollout]:
        """Raises `NonFinite` when a solve diverges."""

    def totals(
        self,
        history: Panel,
        alternatives: Sequence[Alternative],
        weights: Float[np.ndarray, "outcome region"] | None = None,
    ) -> Totals:
        """What the rollouts sum to, without their days and regions ever leaving the device."""


def roll_out_calendar(
    forecaster: Forecaster, history: Panel, calendar: Calendar, start: int
) -> Rollout:
    """One whole calendar, which runs from the first day to the last that is reported."""
    [rollout] = forecaster.roll_out(history, [Alternative.of(history, calendar, start)])
    return rollout
