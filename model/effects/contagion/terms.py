"""The terms through which a calendar moves an outcome, and the lag that they act through.

Attention fusing (the paper's equation 5) is, to second order, a sum over policies, over policies
by time since their start, and over pairs. Written out as terms it is linear in its weights, so
it has a posterior, and each term can be shrunk toward the additive model on its own.

Coefficients are laid out as a run of policies each for growth, level and fatigue, then the pairs.
"""

import numpy as np
import torch
from jaxtyping import Float
from torch import Tensor

from model.compute.device import sent
from model.core.axes import Calendar
from model.core.series import ages

LAGS = 56
MOST_PAIRS = 66


def pair_count(policies: int) -> int:
    return min(policies * (policies - 1) // 2, MOST_PAIRS)


def best_pairs(calendar: Calendar) -> tuple[np.ndarray, np.ndarray]:
    """The pairs most often seen together and each without the other, and whether they ever were.

    For a nested pair, or one that always comes together, the product is just one of the two.
    """
    on = (calendar != 0).reshape(-1, calendar.shape[-1]).astype(np.float32)
    both = on.T @ on
    first, second = np.triu_indices(len(both), 1)
    together = both[first, second]
    support = np.minimum(together, np.minimum(both[first, first], both[second, second]) - together)
    best = np.argsort(-support, kind="stable")[: pair_count(len(both))]
    return np.stack([first[best], second[best]], axis=1), support[best] >= 14


def kernel(days: Tensor, shape: Tensor) -> Float[Tensor, "*kernel lag"]:
    """Gamma-shaped weights on lags from 1 day, with a mean of about `days`."""
    lag = torch.arange(1, LAGS, dtype=days.dtype, device=days.device)
    weights = ((shape[..., None] - 1) * lag.log() - lag * (shape / days)[..., None]).softmax(-1)
    # Tails are cut because denormal numbers slow every product that they enter.
    return torch.nn.functional.pad(weights * (weights > 1e-9), (1, 0))


def convolution(weights: Tensor, days: int) -> Float[Tensor, "*kernel day day"]:
    """The matrix that lags a series by `weights`."""
    weights = torch.nn.functional.pad(weights, (0, max(0, days - LAGS)))[..., :days]
    return torch.nn.functional.pad(weights, (days - 1, 0)).unfold(-1, days, 1).flip(-1)


def with_past(calendar: Calendar, period_days: int) -> Calendar:
    """With the days of the longest lag before it: lasting policies were on, single doses not."""
    before = calendar[:1] * (period_days > 1)
    return np.concatenate([before.repeat(LAGS, axis=0), calendar])


def _by_policy(calendar: np.ndarray, like: Tensor) -> Float[Tensor, "policy day region"]:
    return (
        sent(calendar, like.device)
        .permute(2, 0, 1)
        .to(like, memory_format=torch.contiguous_format, copy=True)
    )


def doses_and_ages(calendar: Calendar, like: Tensor, first: int = 0) -> tuple[Tensor, Tensor]:
    return _by_policy(calendar[first:], like), _by_policy(ages(calendar)[first:], like)


def worn(dose: Tensor, age: Tensor, days: Tensor) -> Tensor:
    """The part of a dose that fatigue has reached."""
    return dose * (1 - torch.exp(age * (-1 / days)))
