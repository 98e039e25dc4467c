"""What a record says of the curves, once everything else is integrated out.

On the link's scale, a region's value is the sum of its level, a shock that all regions share at
that step, the controls' part, the curves, its own departures from them, and noise. The likelihood
is a product of innovations, so a decision that was based on earlier values drops out of it.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from jaxtyping import Float

from model.effects.persistence.noise import Columns
from model.effects.persistence.record import Record

FLAT = 100
"""A prior so many times the usual size leaves a coefficient wholly to the data."""
JITTER = 1e-10
"""Added to the diagonal, as a share of it, so that rounding leaves a precision positive."""
NUMBERS_AT_ONCE = 2**22
"""Whitened numbers that are held at a time: 32 MB."""

Own = Float[np.ndarray, "coefficient own"]
"""The directions in which a region can depart from the curves."""


@dataclass(frozen=True, eq=False)
class Quadratic:
    """The log likelihood `-[b, -1] @ gram @ [b, -1] / 2 - volume` of coefficients b."""

    gram: np.ndarray
    volume: float

    def without(self, count: int) -> "Quadratic":
        """With its first coefficients integrated out under standard normal priors."""
        root = np.linalg.cholesky(self.gram[:count, :count] + np.eye(count))
        cross = np.linalg.solve(root, self.gram[:count, count:])
        volume = self.volume + np.log(root.diagonal()).sum()
        return Quadratic(self.gram[count:, count:] - cross.T @ cross, float(volume))


def _grams(record: Record, columns: Columns, own: Own) -> tuple[np.ndarray, np.ndarray]:
    """Of [means, columns, target] over all regions; and each region's rows for its own terms,
    against [own, means, columns, target]. Each region's loadings are integrated out.

    The shared shocks were estimated with some effect left in them. Free coefficients on the mean
    of each column take it out again (Mundlak, 1978).
    """
    means, factors = FLAT * record.mean(columns), record.errors.factors.shape[-1]
    # A step of Fisher scoring. With the residuals as they are, it would stop short at the last fit.
    told = record.errors.told
    target = (record.target - record.shared + (1 / told - 1) * record.residual)[..., None]
    size = max(1, NUMBERS_AT_ONCE // (2 * means.size))
    total, rows = np.zeros((2 * means.shape[-1] + 1,) * 2), []
    for start in range(0, len(target), size):
        some = slice(start, start + size)
        parts = [means.repeat(len(target[some]), 0), columns[some], target[some]]
        both = record.errors.take(some).whiten(np.concatenate(parts, -1))
        paths, white = both[..., :factors], both[..., factors:]
        root = np.linalg.cholesky(paths.mT @ paths + np.eye(factors))
        loaded, mine = np.linalg.inv(root) @ paths.mT @ white, []
        for sign, part in ((1, white), (-1, loaded)):
            flat = part.reshape(-1, part.shape[-1])
            total += sign * (flat.T @ flat)
            departures = part[..., -1 - len(own) : -1] @ own
            mine.append(departures.mT @ np.concatenate([departures, part], -1))
        rows.append(mine[0] - mine[1])
    total += np.diag(JITTER * total.diagonal())
    return told * total, told * np.concatenate(rows)


class Evidence:
    """The likelihood of the curves, for any spread of the regions' own terms."""

    def __init__(self, record: Record, columns: Columns, own: Own) -> None:
        """`columns` has the controls, with priors of variance 1, and then the curves."""
        self._total, rows = _grams(record, columns, own)
        self._means, self._nuisance = columns.shape[-1], len(self._total) - len(own) - 1
        sizes, self._axes = np.linalg.eigh(rows[..., : own.shape[1]])
        self._sizes = np.maximum(sizes, 0)
        self._cross = self._axes.mT @ rows[..., own.shape[1] :]
        self._joints: dict[float, Quadratic] = {}

    def _joint(self, spread: float) -> Quadratic:
        if spread not in self._joints:
            root = spread / np.sqrt(1 + spread**2 * self._sizes)
            flat = (self._cross * root[..., None])[self._sizes > 0]
            volume = np.log1p(spread**2 * self._sizes).sum() / 2
            self._joints[spread] = Quadratic(self._total - flat.T @ flat, float(volume))
        return self._joints[spread]

    def of_curves(self, spread: float) -> Quadratic:
        return self._joint(spread).without(self._nuisance)

    def others(
        self,
        spread: Float[np.ndarray, " draw"],
        curves: Float[np.ndarray, "coefficient draw"],
        normal: Callable[..., np.ndarray],
    ) -> tuple[Float[np.ndarray, "control draw"], Float[np.ndarray, "region own draw"]]:
        """The other coefficients, given the curves. `normal` draws noise for some leading axes."""
        count, known = self._nuisance, np.concatenate([-curves, np.ones((1, len(spread)))])
        nuisance = normal(count).astype(np.float64)
        for one in np.unique(spread):
            gram, draws = self._joint(one).gram, spread == one
            root = np.linalg.cholesky(gram[:count, :count] + np.eye(count))
            white = np.linalg.solve(root, gram[:count, count:] @ known[:, draws])
            nuisance[:, draws] = np.linalg.solve(root.T, white + nuisance[:, draws])
        variance = spread**2 / (1 + spread**2 * self._sizes[..., None])
        centre = variance * (self._cross @ np.concatenate([-nuisance, known]))
        # With a symmetric root the draws do not depend on the signs of the axes.
        jolt = np.sqrt(variance) * (self._axes.mT @ normal(*self._sizes.shape))
        return nuisance[self._means :], self._axes @ (centre + jolt)
