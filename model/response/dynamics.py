"""The ODE that carries a push on growth through mixing between regions and depletion."""

from collections.abc import Callable
from dataclasses import dataclass

import torch
from jaxtyping import Float, Int
from torch import Tensor
from torchdiffeq import odeint

MOST_LOG_RATIO = 40.0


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
    push: Float[Tensor, "day region draw"],
    level: Float[Tensor, "day region"],
    neighbours: Int[Tensor, "region slot"],
    mixing: Float[Tensor, "region slot"],
    feedback: Feedback,
    method: str = "midpoint",
    step: float = 2.0,
) -> Float[Tensor, "day region draw"]:
    """The log ratio to a world at `level`, given the `push`: that ratio without any feedback.

    With x the level, r the log ratio, m(x) the imports and E the excess of past outcomes:

        d(r - push)/dt = rate * [log(1 + m(x e^r) / (x e^r)) - log(1 + m(x) / x)
                                 + log(1 - depletion * E / rate)] - reversion * r
        dE/dt = x (e^r - 1) - waning * E

    The right side is exactly zero for a region that nothing has reached. The midpoint rule over
    two days reads the push no later than the day that it gives, so no day depends on a later one.
    """
    days, regions, draws = push.shape
    if days == 1:
        return push
    spread, one = _spreader(neighbours, mixing), push.new_ones(())
    inflow = feedback.imports * (spread(level.T.contiguous()).T + feedback.seeding)[..., None]
    usual = torch.addcdiv(one, inflow, level[..., None])
    depletion = feedback.depletion / feedback.rate
    daily = list(zip(push, level[..., None], inflow, usual, strict=True))

    def slope(t: Tensor, state: Tensor) -> Tensor:
        day, part = divmod(t.item(), 1)
        inputs = daily[int(day)]
        if part:
            following = daily[int(day) + 1]
            inputs = tuple(a.lerp(b, part) for a, b in zip(inputs, following, strict=True))
        pushed, x, inflow, usual = inputs
        carried, excess = state.unbind()
        ratio = (pushed + carried).clamp(-MOST_LOG_RATIO, MOST_LOG_RATIO)
        own = x * ratio.exp()
        extra = own - x
        now = torch.addcmul(inflow, feedback.imports, spread(extra)).relu()
        susceptible = torch.addcmul(one, depletion, excess, value=-1).clamp(0.05, 20)
        growth = feedback.rate * (torch.addcdiv(one, now, own) / usual * susceptible).log()
        growth = torch.addcmul(growth, feedback.reversion, ratio, value=-1)
        return torch.stack([growth.clamp(-1, 1), extra.addcmul(feedback.waning, excess, value=-1)])

    grid = torch.arange(0, days - 1 + step, step, device=push.device)
    carried: Tensor = odeint(slope, push.new_zeros(2, regions, draws), grid, method=method)[:, 0]
    if step > 1:
        halves = torch.stack([carried[:-1], carried[:-1].lerp(carried[1:], 0.5)], 1)
        carried = torch.cat([halves.flatten(0, 1), carried[-1:]])
    else:
        carried = carried[:: round(1 / step)]
    return (push + carried[:days]).clamp(-MOST_LOG_RATIO, MOST_LOG_RATIO)


def _spreader(neighbours: Tensor, mixing: Tensor) -> Callable[[Tensor], Tensor]:
    """The product of the mixing matrix with a [region, column] matrix."""
    regions, slots = neighbours.shape
    if regions <= 2 * slots:
        return mixing.new_zeros(regions, regions).scatter_add(1, neighbours, mixing).mm
    offsets = torch.arange(regions, device=mixing.device) * slots
    index, weights = neighbours.flatten(), mixing.flatten()
    return lambda columns: torch.nn.functional.embedding_bag(
        index, columns, offsets, mode="sum", per_sample_weights=weights
    )
