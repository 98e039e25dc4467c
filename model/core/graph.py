"""The edges that a model keeps, as a fixed number of slots a region."""

from dataclasses import dataclass

import numpy as np
from jaxtyping import Float, Int

from model.core.panel import Panel

STRONGEST = 8
"""Incoming edges that the networks keep for a region, so that cost is linear in regions."""
MIXED = 56
"""Incoming edges along which effects spill over. Leaving the weak ones out would make their pull
look like a region's own tendency to return to its level, and cut spillover by half."""


@dataclass(frozen=True, eq=False)
class Graph:
    """Slot 0 of a region is the region itself. An unused slot points there too, with no flow."""

    neighbours: Int[np.ndarray, "region slot"]
    used: np.ndarray
    edge: Int[np.ndarray, "region slot"]
    """The slot's column in `weight`, whose last column is zero."""
    weight: Float[np.ndarray, "row edge"]
    row: Int[np.ndarray, " day"]
    """For each day, the latest row with flows, or the earliest when none came before."""
    covered: np.ndarray
    """The days that have flows of their own."""

    def flows(self, days: np.ndarray, regions: np.ndarray) -> Float[np.ndarray, "node day slot"]:
        """The flows into each of `regions` on its own row of `days`."""
        rows = self.row[np.clip(days, 0, len(self.row) - 1)]
        flows: np.ndarray = self.weight[rows[:, :, None], self.edge[regions][:, None, :]]
        return flows

    @property
    def usual(self) -> Float[np.ndarray, "region slot"]:
        usual: np.ndarray = self.weight.mean(0)[self.edge]
        return usual


def graph_of(panel: Panel, strongest: int | None, before: int | None = None) -> Graph:
    """Each region's `strongest` inflows or, for None, every other region of its system.

    With `before`, only the four weeks of flows up to that day are looked at.
    """
    flows, regions = panel.flows, len(panel.regions)
    days = np.flatnonzero(np.isfinite(flows.weight).all(axis=1))
    if before is not None and flows.dated and len(days):
        days = days[: max(1, int(np.searchsorted(days, before)))][-panel.steps_in(28) :]
    weight = np.zeros((max(1, len(days)), len(flows.origin) + 1), np.float32)
    weight[: len(days), :-1] = flows.weight[days]
    row = np.maximum(np.searchsorted(days, np.arange(panel.steps), side="right") - 1, 0)
    covered = np.isin(np.arange(panel.steps), days) | (not flows.dated)

    own = np.arange(regions)[:, None]
    if strongest is None:
        counts = np.bincount(panel.system_index)
        size = counts[panel.system_index][:, None]
        first = (np.cumsum(counts) - counts)[panel.system_index][:, None]
        used = np.arange(counts.max()) < size
        neighbours = np.where(used, first + (own - first + np.arange(counts.max())) % size, own)
        kept = np.arange(len(flows.origin))
        slot = (flows.origin - flows.destination) % size[flows.destination, 0]
    else:
        strength = weight[:, :-1].mean(0)
        order = np.lexsort((-strength, flows.destination))
        sorted_destination = flows.destination[order]
        rank = np.arange(len(order)) - np.searchsorted(sorted_destination, sorted_destination)
        strong = (rank < strongest) & (strength[order] > 0)
        kept, slot = order[strong], rank[strong] + 1
        neighbours = own.repeat(1 + slot.max(initial=0), axis=1)
        neighbours[flows.destination[kept], slot] = flows.origin[kept]
        used = (neighbours != own) | (np.arange(neighbours.shape[1]) == 0)
    edge = np.full(neighbours.shape, -1)
    edge[flows.destination[kept], slot] = kept
    return Graph(neighbours, used, edge, weight, row, covered)
