"""What a region is exposed to: its own policies, its neighbours', and two of its own at once."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
from jaxtyping import Float, Int
from scipy.sparse import csr_array

from model.core.axes import Calendar
from model.core.graph import MIXED, graph_of
from model.core.panel import Panel
from model.core.series import divide
from model.core.spec import Spec

PAIRS = 3
"""Pairs of policies that may do more, or less, together. A panel seldom supports more."""
NONE = -1
NEIGHBOURS = -2

Sources = Int[np.ndarray, "exposure 2"]
"""A policy, and then `NONE`, `NEIGHBOURS` or a second policy. The policies' own come first."""


def most_exposures(spec: Spec) -> int:
    return 2 * len(spec.policies) + PAIRS


def sources_of(panel: Panel, spec: Spec) -> Sources:
    policies, on = range(len(spec.policies)), panel.calendar != 0
    switched = (on != on[0]).any((0, 1))
    spilling = [(k, NEIGHBOURS) for k in policies if switched[k] and len(panel.flows.origin)]
    cells = on.reshape(-1, len(policies)).astype(np.float32)
    both = cells.T @ cells
    # A pair shows only where each is also seen alone. It could turn a declared direction round.
    seen = np.minimum(both, np.minimum(both.diagonal(), both.diagonal()[:, None]) - both)
    free = [k for k in policies if not spec.signs[k]]
    pairs = sorted((p for p in combinations(free, 2) if seen[p] > 0), key=lambda p: -seen[p])
    return np.array([(k, NONE) for k in policies] + spilling + pairs[:PAIRS])


@dataclass(frozen=True, eq=False)
class Exposures:
    spec: Spec
    sources: Sources
    shares: csr_array
    """[destination, origin]: the shares of each region's inflows."""

    @classmethod
    def of(cls, panel: Panel, spec: Spec, sources: Sources) -> "Exposures":
        # Only the first flows are read, since later ones respond to policy.
        graph, regions = graph_of(panel, MIXED, before=1), len(panel.regions)
        shares = divide(graph.usual, graph.usual.sum(1, keepdims=True), 0).astype(np.float32)
        cells = (np.nonzero(graph.used)[0], graph.neighbours[graph.used])
        return cls(spec, sources, csr_array((shares[graph.used], cells), (regions, regions)))

    def involving(self, policies: np.ndarray) -> list[int]:
        return np.flatnonzero(np.isin(self.sources, policies).any(1)).tolist()

    def dose(self, exposure: int, calendar: Calendar) -> Float[np.ndarray, "region step"]:
        policy, other = self.sources[exposure]
        own = calendar[..., policy].T / np.float32(self.spec.doses[policy])
        if other == NEIGHBOURS:
            return np.asarray(self.shares @ own)
        return np.asarray(own if other == NONE else own * self.dose(other, calendar))
