"""The noise of a series: white, passing, lasting, drifting and seasonal parts, added together.

Each part is an autoregression, so the product of their lag polynomials turns the sum into a moving
average. Its covariance is banded, and a banded Cholesky factor gives the Kalman filter's
innovations exactly, in time linear in the steps (Ansley, 1979).
"""

from functools import reduce
from typing import NamedTuple

import numpy as np
import scipy  # Its parts are slow to import, so this way each waits for its first use.
from jaxtyping import Float
from scipy.linalg.lapack import dpbtrf, dtbtrs

from model.core.errors import NonFinite

Cells = Float[np.ndarray, "region step"]
Columns = Float[np.ndarray, "region step column"]

UNKNOWN = 1e4
"""The variance of a series' first level and of a missing value, in squared typical steps. It is
as good as infinite, and leaves the factorisation twelve digits."""
JITTER = 1e-13
"""Added to the diagonal, as a share of it, so that rounding never makes a variance negative."""
SEASON_KEPT = 0.99
"""A seasonal pattern's correlation with that of the season before."""


class Noise(NamedTuple):
    """Variances of each part's shocks, and two autocorrelations."""

    white: float
    passing: float
    """Shocks that die away at the rate `memory`."""
    lasting: float
    """A random walk."""
    drifting: float
    """Shocks to the slope, which die away at the rate `momentum`."""
    seasonal: float
    alike: float
    """Of a region's loadings on the paths that other regions took."""
    memory: float
    momentum: float


def _products(weights: np.ndarray, width: int) -> Float[np.ndarray, "lag band"]:
    """What a shock adds to a moving average's covariance of one step, `lag` after the shock, with
    the step `band` later still."""
    padded = np.zeros(2 * width)
    padded[: len(weights)] = weights
    return np.asarray(padded[:width, None] * padded[np.arange(width)[:, None] + np.arange(width)])


class Filter:
    """Turns series into independent innovations of variance 1, and back."""

    def __init__(self, noise: Noise, season: int, extra: Cells) -> None:
        """`extra` is each cell's own variance, beside the white noise of all."""
        lags = [np.array([1, -kept]) for kept in (1, noise.memory, noise.momentum)]
        # A part's polynomials, the variance of its shocks, and that of its first values.
        parts: list[tuple[list[int], float, list[float]]] = [
            ([0], noise.lasting, [UNKNOWN]),
            ([1], noise.passing, [noise.passing / (1 - noise.memory**2)]),
            ([0, 2], noise.drifting, [noise.drifting / (1 - noise.momentum**2)]),
        ]
        if season > 1:
            lags.append(np.r_[1, np.zeros(season - 1), -SEASON_KEPT])
            parts.append(([3], noise.seasonal * (1 - SEASON_KEPT**2), [noise.seasonal] * season))
        self._polynomial = reduce(np.convolve, lags)
        self._shape = extra.shape
        steps, width = extra.shape[1], len(self._polynomial)
        earlier = np.maximum(np.arange(1, steps + 1)[:, None] - np.arange(width), 0)
        own = np.concatenate([0 * extra[:, :1], noise.white + extra], 1)
        bands, shared = own[:, earlier] @ _products(self._polynomial, width), 0
        for its_lags, variance, first in parts:
            variances = np.concatenate([[0], first, np.full(steps, variance)])
            others = (lag for place, lag in enumerate(lags) if place not in its_lags)
            shared += variances[earlier] @ _products(reduce(np.convolve, others), width)
        bands += shared
        # All regions are factored as one long series, with no covariance across their borders.
        bands *= np.add.outer(np.arange(steps), np.arange(width)) < steps
        bands[..., 0] *= 1 + JITTER
        self._root, failed = dpbtrf(bands.reshape(-1, width).T, lower=1, overwrite_ab=1)
        if failed:
            raise NonFinite(
                "The fit did not stay finite. Check the outcomes for impossible values."
            )

    def variance(self) -> Cells:
        """Of each innovation before it was scaled."""
        return np.asarray(self._root[0].reshape(self._shape) ** 2)

    def _solve(self, series: np.ndarray, transposed: bool = False) -> np.ndarray:
        flat = series.reshape(self._root.shape[1], -1)
        solved, _ = dtbtrs(self._root, flat, uplo="L", trans="T" if transposed else "N")
        return np.asarray(solved.reshape(series.shape))

    def _differenced(self, series: np.ndarray) -> np.ndarray:
        result = series.astype(np.float64)
        for lag in np.flatnonzero(self._polynomial)[1:]:
            result[:, lag:] += self._polynomial[lag] * series[:, :-lag]
        return result

    def whiten(self, series: np.ndarray) -> np.ndarray:
        """For [region, step, ...]. An innovation depends on no later step, nor on the level."""
        return self._solve(self._differenced(series - series[:, :1]))

    def colour(self, innovations: Columns) -> Columns:
        """What these innovations, which are those of the last steps, add to the series."""
        regions, steps, _ = innovations.shape
        root = self._root.reshape(len(self._root), regions, -1)[:steps, :, -steps:, None]
        moving = root[0] * innovations
        for lag, band in enumerate(root[1:], 1):
            moving[:, lag:] += band[:, :-lag] * innovations[:, :-lag]
        return np.asarray(scipy.signal.lfilter([1], self._polynomial, moving, 1))

    def white_part(self, series: Cells, variance: Cells | float) -> Cells:
        """The posterior mean of a white part of the noise, which has that variance."""
        error = self._solve(self.whiten(series), transposed=True)
        return np.asarray(variance * self._differenced(error[:, ::-1])[:, ::-1])
