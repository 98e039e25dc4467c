"""Which numbers count people, and how large they can be."""

import numpy as np

from model.core.outcome import EPIDEMIC_COUNTS
from model.core.panel import Panel

PEOPLE = EPIDEMIC_COUNTS

EVERYONE = 1e10
"""More than have ever lived at one time: the ceiling where a population is unknown."""


def strays(sizes: np.ndarray, ceiling: np.ndarray | float) -> np.ndarray:
    """The sizes above their `ceiling`, if they are rare and a hundred times any within it.

    Money or trips may well exceed a population, but then they do so often, or by degrees.
    """
    above = sizes > ceiling
    within = sizes[(sizes > 0) & ~above]
    rare = len(within) >= max(5, 20 * (int(above.sum()) - 1))
    return np.asarray(above & (rare and (sizes[above] > 100 * within.max()).all()))


def sum_of_the_rest(panel: Panel) -> int | None:
    """The region whose counts are those of all the others added up, as a nation's are."""
    columns = [column for column in PEOPLE if column in panel.columns]
    if not columns or panel.systems or len(panel.regions) < 3:
        return None
    counts = np.nan_to_num(panel.series(columns[:1])[..., 0]).astype(np.float64)
    largest = int(counts.sum(axis=0).argmax())
    own = counts[:, largest]
    agrees = np.isclose(own, counts.sum(axis=1) - own, rtol=0.002)[own > 0]
    return largest if len(agrees) >= 7 and agrees.mean() >= 0.9 else None
