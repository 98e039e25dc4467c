"""What removing a policy really does in a simulated world or cohort."""

from collections.abc import Iterable, Iterator
from datetime import date

import numpy as np
import polars as pl

from model.simulators.epidemic import World
from model.simulators.tumour.cohort import Cohort


def true_removals(
    world: World | Cohort, policies: Iterable[str], start: date, end: date
) -> pl.DataFrame:
    """Each region's expected totals over a window, with each policy off everywhere throughout."""
    panel = world.panel
    first, stop = panel.step_of(start), panel.step_of(end) + 1
    regions = {"system": panel.systems, "region": panel.regions}

    def totals(calendar: np.ndarray) -> np.ndarray:
        return np.asarray(world.replay(calendar[:stop])[first:].sum(axis=0, dtype=float))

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
