"""Sliding windows over a panel (the paper's appendix C), gathered into batches."""

from dataclasses import dataclass, field, replace
from functools import cached_property, partial

import numpy as np
import torch

from model.compute.device import sent
from model.core.axes import Calendar, Index
from model.core.gaps import filled
from model.core.graph import Graph, graph_of
from model.core.grid import days_solved
from model.core.panel import Panel
from model.core.series import ages, sizes_of
from model.core.spec import Spec
from model.networks.common.batch import Batch, Network


@dataclass(frozen=True, eq=False)
class Windows:
    """A window is one system around an origin, the first day that is predicted."""

    panel: Panel
    spec: Spec
    history: int
    strongest: int | None
    device: torch.device
    known: dict[str, np.ndarray] = field(default_factory=dict)
    """Series by day and region, each held beyond its last day."""

    @classmethod
    def of(cls, panel: Panel, spec: Spec, network: Network) -> "Windows":
        device = next(network.parameters()).device
        return cls(panel, spec, network.history, network.strongest, device)

    @cached_property
    def _graph(self) -> Graph:
        return graph_of(self.panel, self.strongest)

    @cached_property
    def _ages(self) -> np.ndarray:
        return ages(self.panel.calendar)

    @cached_property
    def _values(self) -> np.ndarray:
        return self.panel.series(self.spec.outcomes + self.spec.covariates)

    @cached_property
    def sizes(self) -> Index:
        """Regions in each system."""
        return np.bincount(self.panel.system_index)

    def at(self, origin: int, horizon: int) -> Batch:
        """Every system at one origin, so that nodes are the panel's regions in order.

        Its edges are chosen from the flows before the origin.
        """
        systems = np.arange(len(self.sizes))
        chosen = np.stack([systems, np.full(len(systems), origin)], 1)
        dated = self.panel.flows.dated
        graph = graph_of(self.panel, self.strongest, origin) if dated else self._graph
        batch = self._batch(chosen, horizon, self.panel.steps, graph)
        # A series that has fallen silent goes on from an estimate of what it left unreported.
        period = self.panel.steps_in(self.spec.period_days)
        latest = batch.past[:, -period:] if self.spec.doubts_gaps else batch.past
        if (silent := latest.isnan().all(1, keepdim=True)).any():
            values = self._values[:origin]
            estimate = np.where(np.isfinite(values).any(0), filled(values, period), np.nan)
            day = np.maximum(np.arange(origin - self.history, origin), 0)
            estimate = estimate[day].swapaxes(0, 1).astype(np.float32)
            return replace(batch, past=sent(estimate, self.device).where(silent, batch.past))
        return batch

    def under(self, batch: Batch, calendar: Calendar) -> Batch:
        """A batch from `at` with another calendar, which ends on the batch's last day."""
        day = np.maximum(np.arange(-batch.dose.shape[1], 0) + len(calendar), 0)
        dose, age = (
            sent(x[day].swapaxes(0, 1), self.device)
            for x in (self.spec.relative(calendar), ages(calendar))
        )
        return replace(batch, dose=dose, age=age.long())

    def gather(self, chosen: np.ndarray, horizon: int, until: int | None = None) -> Batch:
        """The windows given as rows of (system, origin). Targets from `until` on are hidden."""
        return self._batch(chosen, horizon, until or self.panel.steps, self._graph)

    def _batch(self, chosen: np.ndarray, horizon: int, until: int, graph: Graph) -> Batch:
        systems, origins = chosen.T
        sizes = self.sizes[systems]
        window = np.repeat(np.arange(len(chosen)), sizes)
        shift = (np.cumsum(sizes) - np.cumsum(self.sizes)[systems])[window]
        region = np.arange(len(window)) - shift
        day = origins[window, None] + np.arange(-self.history, horizon)
        steps, history = self.panel.steps, self.history
        inside = (day >= 0) & (day < until)

        def read(series: np.ndarray) -> np.ndarray:
            return np.asarray(series[np.clip(day, 0, len(series) - 1), region[:, None]])

        tensor = partial(sent, device=self.device)
        values = np.where(inside[..., None], read(self._values), np.nan)
        flows = graph.flows(day, region)
        covered = (inside & graph.covered[np.clip(day, 0, steps - 1)])[:, history:, None]
        return Batch(
            past=tensor(values[:, :history]),
            future=tensor(values[:, history:, : len(self.spec.outcomes)]),
            dose=tensor(self.spec.relative(read(self.panel.calendar))),
            age=tensor(read(self._ages)).long(),
            size=tensor(sizes_of(self.panel)[region]),
            traits=tensor(self.panel.traits_named(self.spec.traits)[region]),
            window=tensor(window),
            neighbours=tensor(graph.neighbours[region] + shift[:, None]),
            used=tensor(graph.used[region]),
            past_flows=tensor(flows[:, :history]),
            future_flows=tensor(np.where(covered, flows[:, history:], np.nan)),
            known={name: tensor(read(series)) for name, series in self.known.items()},
        )


@dataclass(frozen=True, eq=False)
class Split:
    """Rows of (system, origin). No training target is dated `until` or later."""

    training: np.ndarray
    validation: np.ndarray
    everything: np.ndarray
    until: int | None


COHORT = 20
"""From this many systems on, whole systems are held out instead of the last days."""


def split(windows: Windows, horizon: int, stride: int) -> Split:
    panel, systems = windows.panel, len(windows.sizes)
    lead = panel.series(windows.spec.outcomes[:1])[..., 0] > 0
    alive = np.logical_or.reduceat(lead, np.cumsum(windows.sizes) - windows.sizes, axis=1)
    first = panel.steps_in(windows.spec.history_steps * days_solved(windows.spec.step))
    origins = np.arange(panel.steps - stride, first - 1, -stride)[::-1]
    # A window needs something to start from and something to predict.
    so_far = np.vstack([np.zeros((1, systems), int), alive.cumsum(0)])
    before = so_far[origins] - so_far[np.maximum(origins - windows.history, 0)]
    after = so_far[np.minimum(origins + horizon, panel.steps)] - so_far[origins]
    row, system = np.nonzero((before > 0) & (after > 0))
    rows = np.stack([system, origins[row]], 1)
    if systems >= COHORT:
        held_out = system % 10 == 9
        return Split(rows[~held_out], rows[held_out], rows, None)
    end = panel.steps - int(alive[::-1].any(1).argmax())
    until = end - max(stride, min(horizon, end // 5))
    return Split(rows[rows[:, 1] < until], rows[rows[:, 1] >= until], rows, until)
