"""The ODE that carries a push on growth through mixing between regions and depletion."""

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

        d(r - push)/dt = rate * [log(1 + m(x e^r) / (x e^r)) - log(1 + m(x) / x)]
                         - depletion * E - reversion * r
        dE/dt = x (e^r - 1) - waning * E

    The right side is exactly zero for a region that nothing has reached. The midpoint rule over
    two days reads the push no later than the day that it gives, so no day depends on a later one.
    """
    days, regions, draws = push.shape
    pushes, levels = push.unbind(), level[..., None].unbind()
    arriving = (mixing * level[:, neighbours]).sum(-1) + feedback.seeding
    imported = (feedback.imports * arriving[..., None]).unbind()

    def between(series: tuple[Tensor, ...], time: float) -> Tensor:
        day = min(int(time), days - 1)
        if time == day or day == days - 1:
            return series[day]
        return torch.lerp(series[day], series[day + 1], time - day)

    def slope(t: Tensor, state: Tensor) -> Tensor:
        time = t.item()
        x, inflow = between(levels, time), between(imported, time)
        carried, excess = state.unbind()
        ratio = (between(pushes, time) + carried).clamp(-MOST_LOG_RATIO, MOST_LOG_RATIO)
        own = x * ratio.exp()
        extra = own - x
        arrived = torch.nn.functional.embedding_bag(
            neighbours, extra, per_sample_weights=mixing, mode="sum"
        )
        now = torch.addcmul(inflow, feedback.imports, arrived).clamp(min=0)
        mixed = ((now / own + 1) / (inflow / x + 1)).log()
        growth = feedback.rate * mixed - feedback.depletion * excess - feedback.reversion * ratio
        # No outcome falls faster than its cases recover, however deep the depletion.
        return torch.stack([growth.clamp(-1, 1), extra - feedback.waning * excess])

    grid = torch.arange(0, days - 1 + step, step, device=push.device)
    start = push.new_zeros(2, regions, draws)
    if days == 1:
        return push
    carried: Tensor = odeint(slope, start, grid, method=method)[:, 0]
    if step > 1:
        halves = torch.stack([carried[:-1], (carried[:-1] + carried[1:]) / 2], 1)
        carried = torch.cat([halves.flatten(0, 1), carried[-1:]])
    else:
        carried = carried[:: round(1 / step)]
    return (push + carried[:days]).clamp(-MOST_LOG_RATIO, MOST_LOG_RATIO)
