"""One outcome of a daily panel, pooled into blocks for its likelihood."""

from dataclasses import dataclass, replace

import numpy as np
import torch
from jaxtyping import Bool, Float, Int
from torch import Tensor

from model.core.graph import MIXED, graph_of
from model.core.panel import Panel
from model.core.series import blocks_of, divide, expected_of, level_of, mean_of, sizes_of
from model.effects.contagion.mechanism.dynamics import mixing_of
from model.effects.contagion.mechanism.modifier import Inputs

MOST_PATTERNS = 10
"""Smooth patterns over the graph, in which neighbours' growth may move together."""
MANY_COUNTS = 20
"""In a block. From here on the log of a count is as good as unbiased."""
FOLLOWING_BLOCKS = 2
"""Roughly how far a later outcome is behind the primary one, before its lag has been fitted."""
SMOOTHINGS = 12
"""Rounds of averaging over neighbours, after which little but the smoothest patterns is left."""


@dataclass(frozen=True, eq=False)
class Places:
    size: Float[Tensor, " region"]
    neighbours: Int[Tensor, "region slot"]
    shares: Float[Tensor, "region slot"]
    openness: Float[Tensor, " region"]
    loadings: Float[Tensor, "region pattern"]

    @classmethod
    def of(cls, panel: Panel) -> "Places":
        size, graph = torch.from_numpy(sizes_of(panel)).double(), graph_of(panel, MIXED)
        shares, openness = mixing_of(torch.from_numpy(graph.usual).double(), size)
        neighbours = torch.from_numpy(graph.neighbours)
        linked = bool(shares.any()) and not panel.systems
        loadings = _patterns(neighbours, shares) if linked else size.new_zeros(len(size), 0)
        return cls(size, neighbours, shares, openness, loadings)

    def nearby(self, values: Float[Tensor, "region ..."]) -> Float[Tensor, "region ..."]:
        return _nearby(self.neighbours, self.shares, values.flatten(1)).view_as(values)


def _nearby(neighbours: Tensor, shares: Tensor, values: Tensor) -> Tensor:
    return torch.nn.functional.embedding_bag(
        neighbours, values.contiguous(), per_sample_weights=shares, mode="sum"
    )


def _around(values: Float[Tensor, "region block"]) -> Float[Tensor, "region block"]:
    """Sums over seven blocks."""
    return torch.nn.functional.pad(values, (3, 3)).unfold(1, 7, 1).sum(-1)


def _patterns(neighbours: Tensor, shares: Tensor) -> Float[Tensor, "region pattern"]:
    """By subspace iteration. Each weighs as much as it is smooth, and together they have unit
    variance in the average region."""
    # With fewer than four regions to a pattern, a region's own noise would pass for shared.
    count = min(MOST_PATTERNS, len(shares) // 4)
    patterns = torch.from_numpy(np.random.default_rng(0).normal(size=(len(shares), count)))
    if not count:
        return patterns
    for _ in range(SMOOTHINGS):
        patterns = patterns + _nearby(neighbours, shares, patterns)
        patterns = torch.linalg.qr(patterns - patterns.mean(0)).Q
    patterns = patterns * (patterns * _nearby(neighbours, shares, patterns)).sum(0).clamp(min=0.01)
    return patterns / patterns.square().sum(1).mean().sqrt()


@dataclass(frozen=True, eq=False)
class Records:
    """Blocks end on the panel's last day."""

    places: Places
    period: int
    log: Float[Tensor, "region block"]
    """The log of a block's mean level, bridged where it is not `seen`."""
    usual: Float[Tensor, "region block"]
    """The log level by which a block's counting noise is judged."""
    mean: Float[Tensor, "region block"]
    """Zero included; NaN where most of its days were not reported."""
    seen: Bool[Tensor, "region block"]
    scatter: Float[Tensor, "region block"]
    """The variance of `log` that the block's own days suggest, which is large for a backlog."""
    inflow: Float[Tensor, "region block"]
    """The neighbours' level per head, weighted by their share of the flows."""
    daily: Float[Tensor, "region day"]
    """The level per head, over the whole panel."""

    @classmethod
    def of(cls, panel: Panel, places: Places, outcome: str, period: int) -> "Records":
        values = panel.series([outcome])[..., 0].astype(np.float64)
        expected = expected_of(values, period)
        # A downward revision corrects earlier reports, and says nothing about its own day.
        known = values >= 0
        level = blocks_of(np.where(known, values, expected), period).mean(1)
        counted = blocks_of(known, period).sum(1)
        seen = (level > 0) & (2 * counted > period)
        residual = mean_of(blocks_of(np.where(known, values - expected, np.nan), period) ** 2, 1)
        scatter = np.nan_to_num(divide(residual, level**2 * counted))
        floor = level[seen].min() / 2 if seen.any() else 1
        bridged = np.where(seen, level, level_of(np.where(counted, level, np.nan), 1))
        smooth = torch.from_numpy(np.maximum(bridged, floor).T.copy())
        size = places.size[:, None]
        return cls(
            places=places,
            period=period,
            log=smooth.log(),
            # A block's own noise must not set its weight, so the block before has half the say.
            usual=(smooth * torch.cat([smooth[:, :1], smooth[:, :-1]], 1)).log() / 2,
            mean=torch.from_numpy(np.where(2 * counted > period, level, np.nan).T),
            seen=torch.from_numpy(seen.T),
            scatter=torch.from_numpy(scatter.T),
            inflow=places.nearby(smooth / size),
            daily=torch.from_numpy(level_of(values, 1).T) / size,
        )

    def following(self, primary: "Records") -> "Records":
        """With small counts as a Poisson regression works on them: log m + count / m - 1, where m
        is what the primary outcome leads one to expect.

        Their plain logs would flatten a rise, since only the lucky ones are above zero.
        """
        reported = self.mean.isfinite() & primary.seen
        if not (self.mean[reported] == 0).any():
            return self
        earlier = primary.log[:, :1].expand(-1, FOLLOWING_BLOCKS)
        source = torch.cat([earlier, primary.log[:, :-FOLLOWING_BLOCKS]], 1).exp()
        own, others = self.mean.where(reported, 0), source * reported
        # The least mean is that of a single count, in whatever unit it is given.
        one = self.mean[self.seen].quantile(0.01)
        # A region's ratio of the two leans on that of all regions, as if it were five more counts.
        everywhere = _around(own.sum(0, True)) / _around(others.sum(0, True)).clamp(min=1e-30)
        leaning = 5 * one / everywhere.clamp(min=1e-30)
        expected = source * (_around(own) + 5 * one) / (_around(others) + leaning)
        few = expected < MANY_COUNTS * one
        working = expected.log() + (own / expected).clamp(max=10) - 1
        return replace(
            self,
            log=working.where(few, self.log),
            seen=(reported & (expected > one / 2)).where(few, self.seen),
            scatter=self.scatter * ~few,
            usual=expected.log().where(few, self.usual),
        )

    @property
    def log_rate(self) -> Float[Tensor, "region block"]:
        return self.log - self.places.size.log()[:, None]


def modifier_inputs(
    panel: Panel,
    records: Records,
    traits: tuple[str, ...],
    covariates: Float[Tensor, "region block covariate"],
) -> Inputs:
    """In the order of `input_names`."""
    (regions, blocks), places = records.log.shape, records.places
    fixed = torch.from_numpy(panel.traits_named(traits)).double().asinh()
    fixed = fixed.where(fixed.isfinite(), fixed.nanmean(0).nan_to_num())
    fixed = torch.cat([fixed, places.size.log()[:, None]], 1)
    day = panel.last.toordinal() - (torch.arange(blocks, 0, -1).double() - 0.5) * records.period
    angle = 2 * torch.pi * day / 365.25
    # The level of the block before, since a block's own level holds the innovation to explain.
    state = torch.cat([records.log_rate[:, :1], records.log_rate[:, :-1]], 1)
    season = torch.stack([angle.cos(), angle.sin()], -1).expand(regions, -1, -1)
    own = torch.cat(
        [fixed[:, None].expand(-1, blocks, -1), covariates, season, state[..., None]], -1
    )
    alone = 1 - places.shares.sum(1)[:, None, None]
    return torch.stack([own, places.nearby(own) + alone * own]).transpose(1, 2).float()
