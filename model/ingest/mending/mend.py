"""A panel with only true reports in it, and a record of what was changed.

The stored tables keep what was sent. So when a later version completes the last days, or a
frozen total catches up, the panel is simply made again.
"""

from collections.abc import Collection
from dataclasses import dataclass, field, fields, replace
from typing import Literal, NamedTuple

import numpy as np

from model.core.axes import Values
from model.core.panel import Panel
from model.ingest.mending.catch_ups import spread_over_gaps
from model.ingest.mending.silences import incomplete, stopped, unwritten_zeros

Fault = Literal["missing_code", "zero", "stopped_reporting", "incomplete", "spread"]
_POOLS = 200
"""The largest groups, such as countries, whose regions may all report late together."""


class Mend(NamedTuple):
    fault: Fault
    column: str
    cells: np.ndarray
    """True at each [step, region] that was changed."""


@dataclass(frozen=True, eq=False)
class Mended(Panel):
    """Its past is mended as it would have been then, so that no later report shows in it."""

    mends: list[Mend] = field(default_factory=list)
    as_reported: Collection[str] = ()
    sources: tuple[Values, Values] | None = None
    """The values as they were reported, and those that were made from them."""

    def head(self, steps: int) -> Panel:
        past = super().head(steps)
        if not self.sources or self.sources[1] is not self.values or steps >= self.steps:
            return past
        return mended(replace(past, values=self.sources[0][:steps]), self.as_reported)


def mended(panel: Panel, as_reported: Collection[str]) -> Mended:
    """Only counts are mended, since a stock or a rate covers no steps but its own."""

    def switched(steps: int | np.ndarray, regions: np.ndarray) -> np.ndarray:
        if not np.size(regions):
            return np.zeros(0, bool)
        # From two steps before to one after, since effects lag and people anticipate.
        before, after = (np.clip(steps + by, 0, panel.steps - 1) for by in (-3, 1))
        return np.asarray(
            (panel.calendar[before, regions] != panel.calendar[after, regions]).any(-1)
        )

    values, mends = panel.values, list[Mend]()
    names = np.array(panel.regions)
    groups = sorted(panel.groups.values(), key=len)[-_POOLS:]
    pools = [np.arange(len(names)), *(np.isin(names, each).nonzero()[0] for each in groups)]
    for at, column in enumerate(panel.columns):
        if panel.kinds.get(column) != "count" or column in (*as_reported, *panel.running_totals):
            continue
        zeros = unwritten_zeros(panel.values[..., at])
        counts = np.where(zeros, 0, panel.values[..., at])
        frozen = stopped(counts, panel.grid, switched)
        if frozen.any():
            # When all reports stop, so have those of regions too small to show it.
            frozen |= (
                (counts == 0)
                & frozen.any(1, keepdims=True)
                & ~(np.abs(counts) > 0).any(1, keepdims=True)
            )
        counts, shared = spread_over_gaps(np.where(frozen, np.nan, counts), panel.grid)
        # Zeros on the very last days are the end of a fall, and help to find its start.
        just_now = frozen & ~shared & (frozen[::-1].cumprod(0).sum(0) <= 3)
        partial = incomplete(np.where(just_now, 0, counts), panel.grid, switched, pools) & ~frozen
        found = [
            Mend("zero", column, zeros & ~frozen & ~partial),
            Mend("stopped_reporting", column, frozen & ~shared & ~zeros),
            Mend("spread", column, shared),
            Mend("incomplete", column, partial),
        ]
        if found := [mend for mend in found if mend.cells.any()]:
            values = values if mends else values.copy()
            values[..., at] = np.where(partial, np.nan, counts)
            mends += found
    parts = {each.name: getattr(panel, each.name) for each in fields(Panel)}
    parts["values"] = values
    return Mended(**parts, mends=mends, as_reported=as_reported, sources=(panel.values, values))
