"""Outcomes by period on the log scale: the level and trend at a window's origin, and after it."""

from dataclasses import dataclass

import torch
from jaxtyping import Float
from torch import Tensor

from model.networks.common.batch import Batch
from model.networks.common.layers import in_periods


@dataclass(frozen=True, eq=False)
class Recent:
    log: Float[Tensor, "node token outcome"]
    """The log of each period's mean. A period without data takes its neighbour's."""
    seen: Float[Tensor, "node token outcome"]
    turn: Float[Tensor, "node outcome"]
    """Growth of the last three days over the same weekdays before, beyond that of the week."""


def units_of(sample: Batch) -> tuple[Float[Tensor, " outcome"], Float[Tensor, " outcome"]]:
    """Each outcome's typical value, and about its least positive one."""
    positive = torch.where(sample.future > 0, sample.future, torch.nan).flatten(0, 1)
    return positive.nanmean(0).nan_to_num(1), positive.nanquantile(0.001, 0).nan_to_num(1)


def log_means(
    predicted: Float[Tensor, "node period day outcome"],
    reported: Float[Tensor, "node period day outcome"],
    floor: Float[Tensor, " outcome"],
) -> tuple[Tensor, Tensor, Tensor]:
    """Of both, over each period's reported days; and whether most of its days were reported."""
    seen = reported >= 0
    count = seen.sum(2)
    guess, truth = (
        (x.where(seen, 0).sum(2) / count.clamp(min=1) + floor).log() for x in (predicted, reported)
    )
    return guess, truth, 2 * count > reported.shape[2]


def without_backlogs(weeks: Float[Tensor, "node token day outcome"]) -> Tensor:
    """Each week's sum, with its largest day held near the share that it has in other weeks."""
    top = weeks.nan_to_num().amax(2)
    rest = weeks.nansum(2) - top
    usual = (top / rest).nanmedian(1, keepdim=True).values
    backlog = (rest > 0) & (top > 1.5 * usual * rest) & (top > 10)
    return rest + torch.where(backlog, 1.5 * usual * rest, top)


def recent_of(batch: Batch, period: int, floor: Float[Tensor, " outcome"]) -> Recent:
    """`floor` is added before logs are taken."""
    past = batch.past[..., : len(floor)]
    days = in_periods(torch.where(past < 0, torch.nan, past), period)
    count = days.isfinite().sum(2)
    total = without_backlogs(days) if period > 1 else days.nansum(2)
    means = list((total / count).unbind(1))
    for order in (range(1, len(means)), range(len(means) - 2, -1, -1)):
        for token in order:
            means[token] = means[token].where(means[token].isfinite(), means[token - order.step])
    log = (torch.stack(means, 1).nan_to_num() + floor).log()
    both = days[:, -2:].isfinite().all(1, keepdim=True)
    late, whole = (
        (days[:, -2:] * both)[:, :, first:].nansum(2) + period * floor for first in (-3, 0)
    )
    turn = (late.log().diff(dim=1) - whole.log().diff(dim=1))[:, 0]
    return Recent(log, (count > 0).float(), (turn / 0.3).tanh() * 0.3)
