"""Feedback on growth: imports from other regions, depletion, and self-correction.

`growth` is the one statement of it. The likelihood evaluates it along the record. Scenarios and
forecasts integrate it.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

import torch
from jaxtyping import Float, Int
from torch import Tensor

from model.effects.contagion.mechanism.lags import LAGS, Kernels, lagged

MOST_LOG_RATIO = 40.0
"""Beyond any population, and within what a float32 can hold."""
TRACE = 1e-3
"""Of the typical level. It keeps the log of a lagged outcome finite where there was none."""
STIFF = 0.4
"""Feedback a day. From 0.5 on, a step that reuses the slope of the one before is unstable."""

Day = Float[Tensor, "node draw"]
"""A node is one region of one graph. The graphs stand one after another."""


@dataclass(frozen=True, eq=False)
class Feedback:
    """Scalars, or one value a draw. Levels are per head, in units of the typical level."""

    rate: Tensor
    """Growth a day for each unit of log transmission."""
    imports: Tensor
    """A factor on all imports."""
    seeding: Tensor
    """Imports from outside the data."""
    depletion: Tensor
    waning: Tensor
    reversion: Tensor

    @cached_property
    def constants(self) -> tuple[Tensor, Tensor, Tensor]:
        """What `growth` would otherwise work out again on every day."""
        return 1 / self.imports, self.rate.new_ones(()), self.depletion / self.rate

    @cached_property
    def is_stiff(self) -> bool:
        return bool((self.rate + self.reversion).max() > STIFF)


def exp(x: Tensor, out: Tensor | None = None) -> Tensor:
    """Three times as fast as torch's own on AMD processors, where that goes through MKL."""
    return torch.mul(x, 1 / math.log(2), out=out).exp2_()


def growth(
    feedback: Feedback, imported: Tensor, usual: Tensor, depleted: Tensor, height: Tensor
) -> Tensor:
    """What feedback adds to a day's growth, against a reference world.

    `imported` is imports over the region's own level, and `usual` the same in the reference.
    `depleted` is the excess of past outcomes over the reference's, and `height` the log ratio of
    the two levels.
    """
    local, one, depletion = feedback.constants
    # The bounds keep the log finite when a solve overshoots.
    susceptible = one.addcmul(depletion, depleted, value=-1).clamp_(0.05, 20)
    transmission = (imported + local).div_(usual + local).mul_(susceptible).log_()
    return transmission.mul_(feedback.rate).addcmul_(feedback.reversion, height, value=-1)


def integrate(
    predictor: Float[Tensor, "day node draw"],
    level: Float[Tensor, "day node"],
    neighbours: Int[Tensor, "graph region slot"],
    mixing: Float[Tensor, "graph region slot"],
    feedback: Feedback,
    unbalanced: Day | None = None,
) -> Iterator[Day]:
    """Each day's log ratio r to a world at `level` x, given that ratio without feedback:

        d(r - predictor)/dt = growth(imports / (x e^r), usual imports / x, E, r)
        dE/dt = x (e^r - 1) - waning * E + unbalanced

    `unbalanced` is for a reference that is no real world, but a level held flat: how fast its
    past outcomes still pile up. Without it the right side is exactly zero for a region that
    nothing has reached.

    This is the midpoint rule over two days. Unless feedback is stiff, each midpoint is reached
    along the slope of the one before, which halves the work and is still of second order. The
    predictor is read no sooner than the day that is given, and never again afterwards. So the
    caller may decide each day's predictor from the days before, and may write each day over it.
    The steps are taken here because torchdiffeq reads the time back from the device at each.
    """
    spread = _spreader(neighbours, mixing)
    inflow = (spread(level.T.contiguous()).T + feedback.seeding).contiguous()
    levels, inflows, shares = (x[..., None].unbind() for x in (level, inflow, inflow / level))

    def slope(day: int, ratio: Day, excess: Day) -> tuple[Day, Day]:
        own = levels[day] * exp(ratio)
        extra = own - levels[day]
        imported = spread(extra).add_(inflows[day]).relu_() / own
        gain = extra.addcmul(feedback.waning, excess, value=-1)
        # Steps of two days are stable for growth of under one a day.
        change = growth(feedback, imported, shares[day], excess, ratio).clamp_(-1, 1)
        return change, gain if unbalanced is None else gain + unbalanced

    days = predictor.unbind()
    fed_back = excess = torch.zeros_like(days[0])

    def ratio_on(day: int, fed_back: Day) -> Day:
        return (days[day] + fed_back).clamp_(-MOST_LOG_RATIO, MOST_LOG_RATIO)

    for day in range(0, len(days), 2):
        yield (ratio := ratio_on(day, fed_back))
        if day + 1 < len(days):
            if not day or feedback.is_stiff:
                change, gain = slope(day, ratio, excess)
            change, gain = slope(day + 1, ratio_on(day + 1, fed_back + change), excess + gain)
            yield ratio_on(day + 1, fed_back + change)
            fed_back, excess = fed_back.add(change, alpha=2), excess.add(gain, alpha=2)


def followed(
    weights: Kernels,
    ratio: Float[Tensor, "day node draw"],
    level: Float[Tensor, "lag_then_day node"],
    past: int = 0,
) -> Float[Tensor, "later_day node draw"]:
    """The log ratio of the lagged primary outcome, which later outcomes follow."""
    extra = (exp(ratio) - 1).mul_(level[LAGS:, :, None]).flatten(1)
    usual = lagged(weights, level, LAGS + past)[..., None] + TRACE
    excess = lagged(weights, extra, past).view(-1, *ratio.shape[1:])
    return excess.div_(usual).clamp_(min=1e-6 - 1).log1p_()


def mixing_of(flows: Float[Tensor, "region slot"], size: Tensor) -> tuple[Tensor, Tensor]:
    """Each slot's share of a region's inflow, and that inflow per head against the usual one."""
    total = flows.sum(-1)
    linked = total > 0
    per_head = total / size
    usual = per_head[linked].median() if bool(linked.any()) else 1
    openness = torch.where(linked, (per_head / usual).clamp(0.05, 20), 1)
    return flows / torch.where(linked, total, 1)[:, None], openness


def _spreader(neighbours: Tensor, mixing: Tensor) -> Callable[[Tensor], Tensor]:
    """The product of each graph's mixing matrix with its rows of a [node, column] matrix."""
    graphs, regions, slots = neighbours.shape
    if regions <= 2 * slots:
        dense = mixing.new_zeros(graphs, regions, regions).scatter_add(2, neighbours, mixing)
        return lambda columns: dense.bmm(columns.view(graphs, regions, -1)).view_as(columns)
    node = torch.arange(graphs * regions, device=mixing.device)
    index = (neighbours + node[::regions, None, None]).flatten()
    offsets, weights = node * slots, mixing.flatten()
    return lambda columns: torch.nn.functional.embedding_bag(
        index, columns, offsets, mode="sum", per_sample_weights=weights
    )
