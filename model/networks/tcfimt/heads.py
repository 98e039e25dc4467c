"""TCFimt's outcome function G_y. Equation numbers are the paper's."""

from dataclasses import dataclass

import torch
from jaxtyping import Float
from torch import Tensor, nn

from model.networks.tcfimt.inputs import Features

RANK = 4
"""Of the matrix of pairwise interactions."""
SLOWER = 0.2
"""Weights on the representation are many, so each is made to move an output less than a bias."""


@dataclass(frozen=True, eq=False)
class Growth:
    """Each day's relative change in the outcomes, in the parts of equations 2, 3 and 13."""

    untreated: Float[Tensor, "*period 1 outcome"]
    main: Float[Tensor, "*period day policy outcome"]
    interaction: Float[Tensor, "*period day outcome"]

    @property
    def total(self) -> Float[Tensor, "*period day outcome"]:
        return self.untreated + self.main.sum(-2) + self.interaction


class OutcomeHeads(nn.Module):
    """Equations 5 and 7: a head for no treatment, one for each treatment, one for their mixing.

    A treatment's head gives zero without it, and the interaction is zero without two, so the
    parts are exactly the paper's main effects and causal interaction.
    """

    def __init__(self, width: int, policies: int, features: int, outcomes: int, variety: float):
        super().__init__()
        self.variety = variety
        self.untreated = nn.Linear(width, outcomes)
        self.shared = nn.Parameter(torch.zeros(policies * features + RANK, outcomes))
        self.individual = nn.Linear(width, self.shared.numel(), bias=False)
        self.factors = nn.Parameter(0.3 * torch.randn(policies, features, RANK))
        for parameter in (*self.untreated.parameters(), self.individual.weight):
            nn.init.zeros_(parameter)

    def forward(self, representation: Float[Tensor, "*period width"], features: Features) -> Growth:
        individual = torch.unflatten(self.individual(representation), -1, self.shared.shape)
        weights = (self.shared + SLOWER * self.variety * individual)[..., None, :, :]
        own = torch.unflatten(weights[..., :-RANK, :], -2, features.shape[-2:])
        factors = torch.einsum("...pf,pfr->...pr", features, self.factors)
        # The sum over pairs of different policies, at a cost that is linear in their number.
        pairs = (factors.sum(-2).square() - factors.square().sum(-2)) / 2
        return Growth(
            untreated=SLOWER * self.untreated(representation)[..., None, :],
            main=(features[..., None] * own).sum(-2),
            interaction=self.variety * (pairs[..., None] * weights[..., -RANK:, :]).sum(-2),
        )

    def usual(self, features: Features) -> Float[Tensor, "*period day outcome"]:
        """The part of the main effects that is the same for every representation."""
        return features.flatten(-2) @ self.shared[:-RANK]
