"""The noise in the log of a block's level: in a region alone, among neighbours, and everywhere."""

from functools import cache

import torch
from jaxtyping import Float
from torch import Tensor

from model.effects.contagion.mechanism.hyperparameters import Values
from model.effects.inference.ridge import cholesky

UNKNOWN_LEVEL = 100
"""The variance of the level at which a region starts, of which nothing is known."""
KNOT_BLOCKS = 2
"""Growth that neighbours share is linear between knots so far apart, which halves its size."""


@cache
def _distances(blocks: int, period: int) -> tuple[Tensor, Tensor]:
    """Days between the days of two blocks, by the blocks' distance; and that distance."""
    within = (torch.arange(period)[:, None] - torch.arange(period)).flatten()
    block = torch.arange(blocks)
    return (block[:, None] * period + within).abs(), (block[:, None] - block).abs()


def _integrated(autocovariance: Float[Tensor, " day"], period: int) -> Float[Tensor, "block block"]:
    """The covariance of block levels, where daily growth has that autocovariance.

    With V(n) the variance of growth summed over n days, it is (V(s) + V(t) - V(|s - t|)) / 2.
    """
    variance = (2 * autocovariance.cumsum(0) - autocovariance[0]).cumsum(0)
    days, apart = _distances(len(variance) // period, period)
    own = variance.view(-1, period).mean(1)
    between = torch.nn.functional.pad(variance, (1, 0))[days].mean(1)
    return (own[:, None] + own - between[apart]) / 2


def own_noise(
    p: Values,
    log: Float[Tensor, "region block"],
    scatter: Float[Tensor, "region block"],
    period: int,
) -> Float[Tensor, "region block block"]:
    day = torch.arange(log.shape[1] * period).double()
    autocovariance = p["shock"] ** 2 * (day == 0) + p["steady"] ** 2
    for name in ("fast", "slow"):
        autocovariance = autocovariance + p[name] ** 2 * torch.exp(-day / p[f"{name}_days"])
    rarity = (p["typical"] / log.exp()).clamp(max=1e6)
    steps = (p["chance"] ** 2 * rarity).clamp(max=4)
    summed = torch.ones(log.shape[1], log.shape[1]).double().tril()
    report = p["report"] ** 2 + p["scatter"] ** 2 * scatter + p["counting"] ** 2 * rarity + 1e-7
    everywhere = _integrated(autocovariance, period) + UNKNOWN_LEVEL
    return (summed * steps[:, None]) @ summed.T + everywhere + torch.diag_embed(report)


def common_noise(p: Values, blocks: int, period: int) -> Float[Tensor, "block block"]:
    """A factor of its covariance."""
    day = torch.arange(blocks * period).double()
    covariance = _integrated(p["common"] ** 2 * torch.exp(-day / p["common_days"]), period)
    return cholesky(covariance + torch.eye(blocks) * (p["common_report"] ** 2 + 1e-9))


def local_noise(p: Values, blocks: int, period: int) -> Float[Tensor, "block knot"]:
    """A factor of the covariance of each pattern's weight."""
    knot = torch.arange(0, blocks + KNOT_BLOCKS - 1, KNOT_BLOCKS).double()
    hats = (1 - (torch.arange(blocks)[:, None] - knot).abs() / KNOT_BLOCKS).relu()
    correlation = torch.exp(-(knot[:, None] - knot).abs() * period / p["local_days"])
    factor = cholesky(correlation + 1e-9 * torch.eye(len(knot)))
    return p["local"] * period * hats.cumsum(0) @ factor
