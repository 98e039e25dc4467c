"""The parameters that enter an outcome's likelihood other than linearly."""

import math

import torch
from torch import Tensor, nn

from model.effects.contagion.terms import kernel

# name: (prior median, prior sd of the log). Rates are per day, and noise is on the log scale.
PRIORS = {
    "lag_days": (9.0, 0.7),
    "lag_shape": (4.0, 0.7),
    "fatigue_days": (45.0, 0.5),
    # Growth gains rate * log(1 + (mixing * neighbours' level + seeding) / own level).
    "rate": (0.2, 0.3),
    "mixing": (0.04, 1.5),
    "seeding": (1e-3, 3.0),
    # Mixing scales with inflow per head to the power of this one's log.
    "openness": (1.65, 0.4),
    "waning_days": (200.0, 0.8),
    # Noise in a report.
    "report": (0.02, 1.5),
    "scatter": (0.5, 1.0),
    "counting": (0.03, 3.0),
    # Noise in a region's growth.
    "shock": (0.01, 1.5),
    "chance": (0.02, 3.0),
    "fast": (0.01, 1.5),
    "fast_days": (10.0, 0.7),
    "slow": (0.01, 1.5),
    "slow_days": (80.0, 0.7),
    "steady": (0.01, 1.5),
    # Noise that all regions share.
    "common": (0.01, 1.5),
    "common_days": (30.0, 0.8),
    "common_report": (0.01, 1.5),
    # The sizes of the linear terms, and how much a policy's effect differs between regions.
    "growth_size": (0.02, 1.0),
    "level_size": (0.02, 1.5),
    "fatigue_size": (0.003, 1.5),
    "pair_size": (0.002, 1.5),
    "variety": (0.002, 1.5),
}
POLICY_SPREAD = {"lag_days": 0.03, "lag_shape": 0.03, "variety": 0.5}
"""How far a policy's own value is expected to lie from the shared one, with heavy tails."""

_POSITION = {name: position for position, name in enumerate(PRIORS)}


class Parameters(nn.Module):
    """Positive parameters, held as distances from their prior medians."""

    centre: Tensor
    typical: Tensor
    """The outcome's median level, which the `counting` and `chance` noise refer to."""
    typical_rate: Tensor
    """The same per head."""

    def __init__(self, policies: int, period_days: int) -> None:
        super().__init__()
        centre = torch.tensor([math.log(median) for median, _ in PRIORS.values()]).double()
        if period_days == 1:
            # Treatments that switch from day to day act within days.
            centre[_POSITION["lag_days"]] = centre[_POSITION["lag_shape"]] = math.log(1.5)
        self.register_buffer("centre", centre)
        self.register_buffer("typical", torch.ones(()).double())
        self.register_buffer("typical_rate", torch.ones(()).double())
        self.shared = nn.Parameter(torch.zeros_like(centre))
        self.own = nn.Parameter(torch.zeros(len(POLICY_SPREAD), policies).double())

    def __getitem__(self, name: str) -> Tensor:
        position = _POSITION[name]
        value = (self.centre[position] + self.shared[position].clamp(-14, 8)).exp()
        # The solver is stable for rates below one a day.
        return 0.9 * torch.tanh(value / 0.9) if name == "rate" else value

    def of_policies(self, name: str) -> Tensor:
        return self[name] * self.own[list(POLICY_SPREAD).index(name)].clamp(-8, 8).exp()

    def kernel(self) -> Tensor:
        return kernel(self["lag_days"], self["lag_shape"])

    def policy_kernels(self) -> Tensor:
        return kernel(self.of_policies("lag_days"), self.of_policies("lag_shape"))

    def mean_lag(self) -> float:
        weights = self.kernel()
        return float(weights @ torch.arange(len(weights)).to(weights))

    def penalty(self) -> Tensor:
        """Minus the log prior."""
        spread = self.shared.new_tensor([sd for _, sd in PRIORS.values()])
        own = self.own / self.own.new_tensor(list(POLICY_SPREAD.values()))[:, None]
        return 0.5 * (self.shared / spread).square().sum() + 2 * (own.square() / 3).log1p().sum()
