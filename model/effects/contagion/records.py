"""One outcome of a daily panel, pooled into blocks for its likelihood."""

from collections.abc import Iterator
from dataclasses import dataclass, fields, replace

import numpy as np
import torch
from jaxtyping import Bool, Float
from torch import Tensor

from model.core.axes import Calendar
from model.core.graph import MIXED, graph_of
from model.core.panel import Panel
from model.core.series import blocks_of, divide, expected_of, level_of, mean_of, sizes_of
from model.core.spec import Spec

MOST_BLOCKS = 260
"""The likelihood reads this many of the latest blocks, since its cost is their number cubed."""
SEARCHED_CELLS = 250_000
"""Regions times blocks squared that the search for parameters reads. The posterior reads all."""


@dataclass(frozen=True, eq=False)
class Records:
    """Every field has the region first."""

    log: Float[Tensor, "region block"]
    """The log of a block's mean level, bridged where it is not `seen`."""
    seen: Bool[Tensor, "region block"]
    scatter: Float[Tensor, "region block"]
    """The variance of `log` that the block's own days suggest, which is large for a backlog."""
    size: Float[Tensor, " region"]
    inflow: Float[Tensor, "region block"]
    """The neighbours' level per head, weighted by their share of the flows."""
    openness: Float[Tensor, " region"]
    lead: Float[Tensor, "region day"]
    """The lead outcome's level per head."""
    calendar: Float[Tensor, "region day policy"]

    def take(self, regions: Tensor | slice) -> "Records":
        return replace(self, **{f.name: getattr(self, f.name)[regions] for f in fields(self)})

    @property
    def daily_calendar(self) -> Calendar:
        return self.calendar.numpy().transpose(1, 0, 2)


def shares_and_openness(flows: Tensor, size: Tensor) -> tuple[Tensor, Tensor]:
    """Each slot's share of a region's inflow, and that inflow per head against the usual one."""
    total = flows.sum(-1)
    linked = total > 0
    per_head = total / size
    usual = per_head[linked].median() if bool(linked.any()) else 1
    openness = torch.where(linked, (per_head / usual).clamp(0.05, 20), 1)
    return flows / torch.where(linked, total, 1)[:, None], openness


def records_of(panel: Panel, spec: Spec, outcome: str) -> Records:
    lead, period = spec.outcomes[0], min(spec.period_days, panel.steps)
    days = min(panel.steps // period, MOST_BLOCKS) * period
    values, leading = panel.series([outcome, lead])[-days:].transpose(2, 0, 1).astype(np.float64)
    expected = expected_of(values, period)
    # A downward revision corrects earlier reports, and says nothing about its own day.
    known = values >= 0
    blocks = blocks_of(np.where(known, values, expected), period)
    level = blocks.mean(1)
    counted = blocks_of(known, period).sum(1)
    seen = (level > 0) & (2 * counted > period)
    residual = mean_of(blocks_of(np.where(known, values - expected, np.nan), period) ** 2, 1)
    scatter = np.nan_to_num(divide(residual, level**2 * counted))

    floor = level[seen].min(initial=np.inf) / 2 if seen.any() else 1
    smooth = np.maximum(np.where(seen, level, level_of(np.where(counted, level, np.nan), 1)), floor)
    size, graph = torch.from_numpy(sizes_of(panel)).double(), graph_of(panel, MIXED)
    shares, openness = shares_and_openness(torch.from_numpy(graph.usual).double(), size)
    rate = torch.from_numpy(smooth.T) / size[:, None]
    return Records(
        log=torch.from_numpy(np.log(smooth).T),
        seen=torch.from_numpy(seen.T),
        scatter=torch.from_numpy(scatter.T),
        size=size,
        inflow=torch.einsum("rs,rsb->rb", shares, rate[torch.from_numpy(graph.neighbours)]),
        openness=openness,
        lead=torch.from_numpy(level_of(leading, 1).T) / size[:, None],
        calendar=torch.from_numpy(spec.relative(panel.calendar[-days:])).permute(1, 0, 2),
    )


def in_chunks(records: Records) -> Iterator[Records]:
    step = max(1, SEARCHED_CELLS // records.log.shape[1] ** 2)
    return (records.take(slice(i, i + step)) for i in range(0, len(records.log), step))


def searched(records: Records) -> Records:
    """Evenly spaced regions, among those that have data."""
    usable = records.seen.any(1).nonzero()[:, 0]
    count = min(len(usable), max(8, SEARCHED_CELLS // records.log.shape[1] ** 2))
    return records.take(usable[torch.linspace(0, len(usable) - 1, count).long()])
