"""The ODE that carries a push on growth through mixing between regions and depletion."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import torch
from jaxtyping import Float, Int
from torch import Tensor

MOST_LOG_RATIO = 40.0

Day = Float[Tensor, "node draw"]
"""A node is one region of one graph. The graphs stand one after another."""


@dataclass(frozen=True, eq=False)
class Feedback:
    """Scalars, or one value a draw. Levels are per head, in units of the typical level."""

    rate: Tensor
    imports: Tensor
    """The factor on all imports."""
    seeding: Tensor
    depletion: Tensor
    waning: Tensor
    reversion: Tensor


def carry(
    push: Float[Tensor, "day node draw"],
    level: Float[Tensor, "day node"],
    neighbours: Int[Tensor, "graph region slot"],
    mixing: Float[Tensor, "graph region slot"],
    feedback: Feedback,
) -> Iterator[Day]:
    """Each day's log ratio to a world at `level`, given the `push`: that ratio without feedback.

    With x the level, r the log ratio, m(x) the imports and E the excess of past outcomes:

        d(r - push)/dt = rate * [log(1 + m(x e^r) / (x e^r)) - log(1 + m(x) / x)
                                 + log(1 - depletion * E / rate)] - reversion * r
        dE/dt = x (e^r - 1) - waning * E

    The right side is exactly zero for a region that nothing has reached. The midpoint rule over
    two days reads the push no later than the day that it gives, so no day depends on a later one,
    and never again afterwards, so the caller may write each day over its push. The steps are
    taken here because torchdiffeq reads the time back from the device at each of them.
    """
    spread, one = _spreader(neighbours, mixing), push.new_ones(())
    inflow = (spread(level.T.contiguous()).T + feedback.seeding).contiguous()
    levels, inflows, shares = (x[..., None].unbind() for x in (level, inflow, inflow / level))
    local, depletion = 1 / feedback.imports, feedback.depletion / feedback.rate

    def slope(day: int, ratio: Day, excess: Day) -> tuple[Day, Day]:
        own = levels[day] * ratio.exp()
        extra = own - levels[day]
        imported = spread(extra).add_(inflows[day]).relu_() / own
        susceptible = torch.addcmul(one, depletion, excess, value=-1).clamp_(0.05, 20)
        growth = (imported.add_(local) / (shares[day] + local)).mul_(susceptible).log_()
        growth = growth.mul_(feedback.rate).addcmul_(feedback.reversion, ratio, value=-1)
        return growth.clamp_(-1, 1), extra.addcmul(feedback.waning, excess, value=-1)

    pushes = push.unbind()
    carried = excess = torch.zeros_like(pushes[0])

    def ratio_on(day: int, carried: Day) -> Day:
        return (pushes[day] + carried).clamp_(-MOST_LOG_RATIO, MOST_LOG_RATIO)

    for day in range(0, len(pushes), 2):
        yield (ratio := ratio_on(day, carried))
        if day + 1 < len(pushes):
            growth, gain = slope(day, ratio, excess)
            growth, gain = slope(day + 1, ratio_on(day + 1, carried + growth), excess + gain)
            yield ratio_on(day + 1, carried + growth)
            carried, excess = carried.add(growth, alpha=2), excess.add(gain, alpha=2)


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
