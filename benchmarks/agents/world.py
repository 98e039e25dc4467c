"""Covasim's regions as one dataset, and the questions whose truth their reruns give."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from pathlib import Path

import numpy as np
from jaxtyping import Float

from benchmarks.agents.region import ORIGINS, POLICIES, SEEDS, WINDOW, simulate_region
from benchmarks.scoring import Question
from model.core.grid import WEEK
from model.core.panel import Flows, Panel
from model.core.spans import Spans
from model.simulators.epidemic import OUTCOMES

REGIONS = 16
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "whatif" / "covasim"


@dataclass(frozen=True, eq=False)
class AgentWorld:
    panel: Panel
    reruns: Float[np.ndarray, "region origin seed policy day"]


def build(seed: int, regions: int = REGIONS, cache: Path = CACHE) -> AgentWorld:
    runs = [simulate_region(1000 * seed + region, cache) for region in range(regions)]
    stacked = {key: np.stack([run[key] for run in runs]) for key in runs[0]}
    panel = Panel(
        first=date(2020, 3, 1),
        step="day",
        regions=tuple(f"R{region + 1:02}" for region in range(regions)),
        columns=OUTCOMES,
        values=np.ascontiguousarray(stacked["counts"].swapaxes(0, 1), np.float32),
        policies=tuple(POLICIES),
        spans=Spans.of(stacked["calendar"].swapaxes(0, 1)),
        flows=Flows.none(),
        population=stacked["population"].astype(np.float32),
        trait_names=(),
        traits=np.zeros((regions, 0), np.float32),
    )
    return AgentWorld(panel, stacked["reruns"])


def questions(world: AgentWorld) -> Iterator[tuple[Question, float]]:
    """Cases in the fourth week without a policy, over the regions that had it at the origin.

    Each comes with the standard error of its log truth. Deaths are too few to give a truth.
    """
    panel = world.panel
    for number, origin in enumerate(ORIGINS):
        for column, policy in enumerate(panel.policies):
            if not (had := panel.calendar[origin, :, column] > 0).any():
                continue
            edited = panel.held(origin + WINDOW)
            edited[origin:, had, column] = 0
            week = world.reruns[had, number, :, :, -WEEK:].sum(-1)
            lifted, kept = week[..., column], week[..., -1]
            truth = lifted.sum() / kept.sum()
            variance = SEEDS * (lifted - truth * kept).var(axis=1, ddof=1).sum()
            ratio = np.full((WEEK, len(had), 1), truth)
            name = f"Week 4 without {policy}, from day {origin}"
            question = Question(name, edited, origin + WINDOW - WEEK, ratio, had)
            yield question, float(np.sqrt(variance) / lifted.sum())
