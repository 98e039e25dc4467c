"""What removing a policy really does in a simulated world or cohort."""

from collections.abc import Iterable, Iterator
from datetime import date
from pathlib import Path

import numpy as np
import polars as pl

from model.core.outcome import Kind, Outcome
from model.ingest.export import write_folder
from model.simulators import epidemic
from model.simulators.policy import PolicyWorld
from model.simulators.tumour.cohort import Cohort

World = epidemic.World | PolicyWorld | Cohort


def write_world(world: World, folder: Path) -> None:
    write_folder(world.panel, folder, {} if isinstance(world, Cohort) else world.geography.columns)


def outcome_of(world: World, name: str) -> Outcome:
    """As its files are read."""
    usual: Kind = "stock" if isinstance(world, Cohort) else "count"
    return Outcome(name=name, kind=world.panel.kinds.get(name, usual))


def true_removals(world: World, policies: Iterable[str], start: date, end: date) -> pl.DataFrame:
    """Each region's expected totals over a window, with each policy off everywhere throughout.

    A stock or a rate is averaged over the window, as an answer has it.
    """
    panel = world.panel
    first, stop = panel.grid.step_holding(start), panel.step_of(end) + 1
    regions = {"system": panel.systems, "region": panel.regions}

    def totals(calendar: np.ndarray) -> np.ndarray:
        sums = world.replay(calendar[:stop])[first:].sum(axis=0, dtype=float)
        outcomes = [outcome_of(world, name) for name in panel.columns[: sums.shape[1]]]
        return np.asarray(sums * [outcome.step_weight(stop - first) for outcome in outcomes])

    def frames() -> Iterator[pl.DataFrame]:
        baseline = totals(panel.calendar)
        for policy in policies:
            edited = panel.calendar.copy()
            edited[first:, :, panel.policies.index(policy)] = 0
            scenario = totals(edited)
            for column, outcome in enumerate(panel.columns[: baseline.shape[1]]):
                yield pl.DataFrame(
                    {
                        "policy": policy,
                        "start": start,
                        "end": end,
                        **{key: names for key, names in regions.items() if names},
                        "outcome": outcome,
                        "baseline": baseline[:, column],
                        "scenario": scenario[:, column],
                        "effect": (scenario - baseline)[:, column],
                    }
                )

    return pl.concat(frames())
