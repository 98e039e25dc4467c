"""What every effect model offers: a fit, scenarios from a baseline, and checks of itself."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

import numpy as np
from jaxtyping import Bool, Float, Int
from torch import Tensor

from model.compute.part import Part
from model.compute.run import Run
from model.compute.stack import Stack
from model.core.card import Grade, Interval, Placebo, Sampling
from model.core.panel import Panel
from model.core.study import Study

Solved = Float[Tensor, "outcome day alternative region draw"]
"""Days count from each alternative's first changed one. One draw stands for a known value."""


class BaselineView(Protocol):
    """What an effect model may ask of the world without edits."""

    def at(self, days: Int[np.ndarray, "*at"]) -> Float[Tensor, "outcome *at region draw"]: ...

    def centre(self, steps: int) -> Float[np.ndarray, "day region outcome"]:
        """The forecast of so many steps, before any noise."""

    def flows(self, origin: int) -> Float[Tensor, "region slot"] | None:
        """The strongest inflows that are expected from a day on, where they are forecast."""


class Scenarios(NamedTuple):
    values: Solved
    """The caller may overwrite them. They equal the baseline exactly until an edit has acted."""
    in_force: Float[Tensor, "rule day region draw"] | None = None


class Effects(ABC):
    """An effect model, given one history."""

    @abstractmethod
    def scenarios(self, stack: Stack, baseline: Solved, world: BaselineView) -> Scenarios:
        """`baseline` is that of `stack.day`. An alternative with rules is alone in its stack."""


class Verdict(NamedTuple):
    """The highest grade that one check allows, and why, in a sentence."""

    grade: Grade
    reason: str


class OwnEvidence(NamedTuple):
    """What a policy's own record says, with nothing borrowed from the other policies."""

    z: float
    """Its effect, in standard errors."""
    share: float
    """How much of the model's estimate rests on that."""


@dataclass(frozen=True)
class Diagnosis:
    """What an effect model says of itself. Dictionaries are by policy, unless they say so."""

    verdicts: dict[str, list[Verdict]]
    placebos: list[Placebo] = field(default_factory=list)
    studies: list[Study] = field(default_factory=list)
    own_evidence: dict[str, OwnEvidence] = field(default_factory=dict)
    cuts_in_r: dict[str, Interval] = field(default_factory=dict)
    lag_days: dict[str, float] = field(default_factory=dict)
    """By outcome."""
    adjusted_for: list[str] = field(default_factory=list)
    findings: list[str] = field(default_factory=list)
    sampling: Sampling | None = None


class EffectModel(Part[Effects]):
    @property
    def credited(self) -> Bool[np.ndarray, " draw"]:
        """See `Forecaster.credited`."""
        return np.zeros(self.spec.draws, bool)

    @abstractmethod
    def fit(self, panel: Panel, run: Run, warm: bool) -> None:
        """When `warm`, what it holds was fitted on much the same data."""

    @abstractmethod
    def diagnose(self, panel: Panel, shuffles: int, run: Run) -> Diagnosis:
        """`panel` is what it was fitted on."""
