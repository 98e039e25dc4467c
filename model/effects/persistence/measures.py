"""Plain measurements of an effect, which check the model and share little with it."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from jaxtyping import Float

from model.core.axes import Index
from model.core.series import divide
from model.effects.persistence.errors import TOLD
from model.effects.persistence.noise import Cells, Columns
from model.effects.persistence.record import Record

SWEEPS = 30
"""Of taking out region and date means in turn. One is exact where nothing is missing."""


class Measured(NamedTuple):
    estimate: Float[np.ndarray, " region"]
    z: Float[np.ndarray, " region"]

    @property
    def pooled(self) -> float:
        """All the regions' estimates together, in standard errors."""
        return float(self.z.sum() / max(1, len(self.z)) ** 0.5)


def by_region(
    record: Record, regions: Index, series: Cells, columns: Columns, wanted: np.ndarray
) -> Measured:
    """Each region's own regression of its series on its columns, whose coefficients have priors
    of variance 1. `wanted` is [region, column]: the sum of coefficients to report."""
    if not len(regions):
        return Measured(np.zeros(0), np.zeros(0))
    errors = record.errors.take(regions)
    # Weights would favour a region whose jump the model has explained over one whose it has not.
    errors = replace(errors, weight=np.full(errors.weight.shape, TOLD))
    white = errors.whiten(np.concatenate([columns, series[..., None]], -1))
    gram = white.mT @ white
    wanted = np.pad(wanted, ((0, 0), (errors.factors.shape[-1], 0)))
    solved = np.linalg.solve(gram[:, :-1, :-1] + np.eye(wanted.shape[1]), wanted[..., None])[..., 0]
    estimate = (solved * gram[:, :-1, -1]).sum(1)
    variance = (solved * np.matvec(gram[:, :-1, :-1], solved)).sum(1)
    return Measured(estimate, divide(estimate, np.sqrt(np.maximum(variance, 0)), 0))


def mean_where(columns: Columns, on: np.ndarray) -> Float[np.ndarray, "region column"]:
    """The columns' means where a policy is `on`, against the first step where it is not."""
    rest = np.take_along_axis(columns, on.argmin(1)[:, None, None], 1)
    return divide(((columns - rest) * on[..., None]).sum(1), on.sum(1)[:, None], 0)


def two_way(values: Cells, doses: Columns) -> Float[np.ndarray, " policy"]:
    """Least squares with region and date effects. NaN where those leave nothing of a policy."""
    seen = np.isfinite(values)[..., None]
    within = np.where(seen, np.concatenate([doses, values[..., None]], -1), 0).astype(np.float64)
    whole = (within**2).sum((0, 1))[:-1]
    for axis in (0, 1) * (1 if seen.all() else SWEEPS):
        means = divide(within.sum(axis, keepdims=True), seen.sum(axis, keepdims=True), 0)
        within -= seen * means
    rows = within.reshape(-1, within.shape[-1])
    left = (rows**2).sum(0)[:-1] > 1e-9 * whole
    slopes = np.full(len(left), np.nan)
    slopes[left] = np.linalg.lstsq(rows[:, :-1][:, left], rows[:, -1])[0]
    return slopes
