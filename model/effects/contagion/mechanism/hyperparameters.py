"""The parameters that enter an outcome's likelihood other than linearly."""

from collections.abc import Mapping
from math import exp, log
from typing import NamedTuple

import torch
from torch import Tensor

from model.core.spec import Spec
from model.effects.contagion.mechanism.lags import Kernels, kernel

Values = Mapping[str, Tensor]

GENERATION_DAYS = 5
"""Typical of respiratory infections, for when the operator gives none."""


class Belief(NamedTuple):
    """A log-normal prior, and the factors on its median that no data can push a value past."""

    median: float
    sd: float
    least: float = exp(-14)
    most: float = exp(8)


# Rates are per day, and noise is on the log scale. A wide prior only keeps the search finite.
BELIEFS = {
    # From a change in behaviour to its report: incubation, testing and publishing.
    "lag_days": Belief(9, 0.7),
    "lag_shape": Belief(4, 0.7),
    "fatigue_days": Belief(45, 0.5),
    # One over the generation time, which lies between three and eight days.
    "rate": Belief(1 / GENERATION_DAYS, 0.3, 0.6, 1.7),
    # The share of contacts that are made in other regions, which cannot be most of them.
    "mixing": Belief(0.04, 1.5, most=7.5),
    "seeding": Belief(1e-3, 3),
    # Mixing scales with inflow per head to the power of this one's log, from 0 to 1.
    "openness": Belief(1.65, 0.4, 0.6, 1.65),
    "waning_days": Belief(200, 0.8),
    # Noise in a report: steady, as its own days scatter, and as counts get small.
    "report": Belief(0.02, 1.5),
    "scatter": Belief(0.5, 1),
    "counting": Belief(0.03, 3),
    # Noise in a region's growth: from day to day, as counts get small, for weeks, for a season,
    # and for good.
    "shock": Belief(0.01, 1.5),
    "chance": Belief(0.02, 3),
    "fast": Belief(0.01, 1.5),
    "fast_days": Belief(10, 0.7),
    "slow": Belief(0.01, 1.5),
    "slow_days": Belief(80, 0.7),
    "steady": Belief(0.01, 1.5),
    # Noise that all regions share, and noise that neighbours share.
    "common": Belief(0.01, 1.5),
    "common_days": Belief(30, 0.8),
    "common_report": Belief(0.01, 1.5),
    "local": Belief(0.005, 1.5),
    "local_days": Belief(30, 0.8),
    # The sizes of the terms, and how much a policy's effect differs between regions.
    "growth_size": Belief(0.02, 1),
    "level_size": Belief(0.02, 1.5),
    "fatigue_size": Belief(0.003, 1.5),
    "pairs_size": Belief(0.002, 1.5),
    "random_effects": Belief(0.002, 1.5),
}
POLICY_SPREAD = {"lag_days": 0.03, "lag_shape": 0.03, "random_effects": 0.5}
"""How far the log of a policy's own value lies from the shared one's, with heavy tails."""


def beliefs_of(spec: Spec) -> dict[str, Belief]:
    if spec.period_days == 1:
        # Single doses act within days, and what they treat need not spread as an infection does.
        quick = Belief(1.5, 0.7)
        free = {"rate": Belief(0.2, 0.3, most=4.5), "mixing": Belief(0.04, 1.5)}
        # Little comes into a patient from outside, and more would regrow what doses have cleared.
        closed = BELIEFS["seeding"]._replace(most=5)
        return BELIEFS | free | {"lag_days": quick, "lag_shape": quick, "seeding": closed}
    if spec.generation_days:
        return BELIEFS | {"rate": Belief(1 / spec.generation_days, 0.1, 0.8, 1.25)}
    return BELIEFS


class Coordinates:
    """Unbounded numbers for a search to move. At zero every value is its prior's median."""

    def __init__(self, spec: Spec) -> None:
        beliefs = beliefs_of(spec)
        rows = [(log(b.median), b.sd, log(b.least), log(b.most)) for b in beliefs.values()]
        self._names = list(beliefs)
        self._centre, self._sd, self._least, self._most = torch.tensor(rows).double().T
        self.shared = torch.zeros_like(self._centre)
        self.own = torch.zeros(len(POLICY_SPREAD), len(spec.policies)).double()

    def move_to(self, values: Values) -> None:
        distance = torch.stack([values[name] for name in self._names]).log() - self._centre
        reach = self._most.where(distance > 0, self._least)
        self.shared = reach * (distance / reach).clamp(max=0.99).atanh()
        self.own = torch.stack([(values[f"policy_{n}"] / values[n]).log() for n in POLICY_SPREAD])

    def values(self) -> dict[str, Tensor]:
        reach = self._most.where(self.shared > 0, self._least)
        shared = (self._centre + reach * (self.shared / reach).tanh()).exp()
        values = dict(zip(self._names, shared.unbind(), strict=True))
        own = zip(POLICY_SPREAD, self.own.clamp(-8, 8).exp(), strict=True)
        return values | {f"policy_{name}": values[name] * factor for name, factor in own}

    def penalty(self) -> Tensor:
        """Minus the log prior."""
        own = self.own / self.own.new_tensor(list(POLICY_SPREAD.values()))[:, None]
        normal: Tensor = (self.shared / self._sd).square().sum() / 2
        return normal + 2 * (own.square() / 3).log1p().sum()


def outcome_kernel(values: Values) -> Kernels:
    """The primary outcome's lag behind policies, or a later outcome's behind the primary one."""
    return kernel(values["lag_days"], values["lag_shape"])


def policy_kernels(values: Values) -> Kernels:
    """For each policy, and then for pairs."""
    own = kernel(values["policy_lag_days"], values["policy_lag_shape"])
    return torch.cat([own, outcome_kernel(values)[None]])


def mixing_scale(values: Values, openness: Tensor) -> Tensor:
    return values["mixing"] * openness ** values["openness"].log()
