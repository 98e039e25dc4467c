"""The search for the parameters that enter the likelihood other than linearly."""

from collections.abc import Callable

import torch
from torch import Tensor

from model.effects.contagion.likelihood import Likelihood
from model.effects.contagion.parameters import Parameters
from model.effects.contagion.prior import FATIGUE, LEVELS, PAIRS, POOLED, Prior
from model.effects.contagion.regression import normal_scales, solve, surprise_weights

_SIZES = {POOLED: "growth_size", LEVELS: "level_size", FATIGUE: "fatigue_size", PAIRS: "pair_size"}
"""The parameter that holds the size of each of the lead outcome's groups."""


def _stand_in(prior: Prior, parameters: Parameters, columns: int) -> Tensor:
    """Normal priors of learned size, which stand in for `prior` during the search."""
    scale = torch.from_numpy(prior.scale)
    if POOLED in prior.kind:
        for kind, name in _SIZES.items():
            terms = torch.from_numpy((prior.kind == kind) & prior.active)
            scale = torch.where(terms, parameters[name], scale)
    return normal_scales(scale, columns)


def search(
    likelihood: Likelihood,
    parameters: Parameters,
    prior: Prior,
    steps: int,
    tick: Callable[[], None],
) -> Tensor:
    """Move the parameters to their most probable values, and give the coefficients there."""
    weights = torch.ones(())
    blocks = float(likelihood.records.seen.sum())

    def cost() -> Tensor:
        tick()
        parameters.zero_grad()
        design = likelihood.design(parameters)
        white = design.whitened()
        _, root, squares = solve(white * weights, _stand_in(prior, parameters, white.shape[-1]))
        volume = design.factor.diagonal(dim1=1, dim2=2).log().sum() + root.diagonal().log().sum()
        total: Tensor = (squares / 2 + volume + parameters.penalty()) / blocks**0.5
        total.backward()  # type: ignore[no-untyped-call]
        return total

    parameters.requires_grad_(True)
    for iterations in (steps // 2, steps):
        optimiser = torch.optim.LBFGS(
            parameters.parameters(), max_iter=iterations, line_search_fn="strong_wolfe"
        )
        optimiser.step(cost)  # type: ignore[no-untyped-call]
        with torch.no_grad():
            white = likelihood.design(parameters).whitened()
            estimate = solve(white * weights, _stand_in(prior, parameters, white.shape[-1]))[0]
            weights = surprise_weights(white, estimate)
    parameters.requires_grad_(False)
    return estimate
