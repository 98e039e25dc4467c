"""From paired draws to totals and intervals. Draws are always the last axis."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from math import isnan

import numpy as np
from jaxtyping import Float

from model.core.errors import NonFinite
from model.core.forecaster import DIVERGED, Rollout

BOUNDS = ("median", "lower", "upper")
_LEVELS = np.array([0.5, 0.05, 0.95])

_BLOCK = 2**18
"""Numbers handled at a time, so that temporaries stay in the processor's cache."""


def quantiles(draws: np.ndarray, levels: np.ndarray) -> np.ndarray:
    """As `np.quantile`, with the levels first. A full sort is many times faster than it."""
    count = draws.shape[-1]
    if count == 1:
        return draws[None, ..., 0].repeat(len(levels), axis=0)
    below, above, share = _ranks(count, *levels.tolist())
    ordered = np.sort(draws)
    low, high = ordered[..., below], ordered[..., above]
    between: np.ndarray = low + (high - low) * share.astype(draws.dtype)
    return between.transpose(-1, *range(between.ndim - 1))


@lru_cache
def _ranks(count: int, *levels: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    share, below = np.modf(np.array(levels) * (count - 1))
    return below.astype(np.int64), below.astype(np.int64) + 1, share


def interval(draws: np.ndarray) -> np.ndarray:
    """The `BOUNDS` of a 90% interval, on a new first axis."""
    return quantiles(draws, _LEVELS)


def named(bounds: np.ndarray) -> dict[str, float]:
    return dict(zip(BOUNDS, bounds.tolist(), strict=True))


def partly_named(bounds: np.ndarray) -> dict[str, float | None] | None:
    """With None for a bound that is NaN, and in place of the whole if the median is."""
    known = {name: None if isnan(bound) else bound for name, bound in named(bounds).items()}
    return None if known["median"] is None else known


@dataclass(frozen=True, eq=False)
class Paired:
    """The effect is summed by itself, so that days without one add exactly zero."""

    baseline: np.ndarray
    effect: np.ndarray

    @classmethod
    def nothing(cls) -> "Paired":
        return cls(np.zeros(1), np.zeros(1))

    @classmethod
    def of(cls, baseline: np.ndarray, scenario: np.ndarray) -> "Paired":
        return cls(baseline, scenario - baseline)

    def __add__(self, other: "Paired") -> "Paired":
        return Paired(self.baseline + other.baseline, self.effect + other.effect)

    def __mul__(self, factor: np.ndarray) -> "Paired":
        return Paired(self.baseline * factor, self.effect * factor)

    @property
    def scenario(self) -> np.ndarray:
        return np.asarray(self.baseline + self.effect)

    @property
    def relative(self) -> np.ndarray:
        """The effect over the baseline, or zero where that is not positive."""
        ratio = np.zeros_like(self.effect)
        np.divide(self.effect, self.baseline, out=ratio, where=self.baseline > 0)
        return ratio

    def total(self, axis: int) -> "Paired":
        """In float64, which keeps sums of observed counts exact."""
        return _finite(self.baseline.sum(axis, np.float64), self.effect.sum(axis, np.float64))

    def over_days(self) -> "Paired":
        """As `total`, for a block's draws by outcome, step and region."""
        return self._summed(lambda draws: draws.sum(axis=1))

    def over(self, weights: Float[np.ndarray, "outcome region"]) -> "Paired":
        """The weighted sum over regions, of draws by outcome, step and region."""
        rows = weights[:, None, None]
        return self._summed(lambda draws: (rows.astype(draws.dtype) @ draws)[:, :, 0])

    def _summed(self, add_up: Callable[[np.ndarray], np.ndarray]) -> "Paired":
        """Float64 is several times slower, so it is spent on one draw of the baseline alone.

        That keeps sums of observed counts exact, since they are the same in every draw.
        """
        rough = add_up(self.baseline)
        baseline = add_up(self.baseline[..., :1].astype(np.float64)) + (rough - rough[..., :1])
        return _finite(baseline, add_up(self.effect).astype(np.float64))

    def intervals(self, *more: np.ndarray) -> np.ndarray:
        """Of the baseline, the scenario, the effect and `more`, which one sort does fastest."""
        draws = np.broadcast_arrays(self.baseline, self.scenario, self.effect, *more)
        return interval(np.array(draws)).swapaxes(0, 1)

    def with_relative(self, *more: np.ndarray) -> np.ndarray:
        """As `intervals`, with the relative effect fourth: NaN unless the baseline is positive."""
        found = self.intervals(self.relative, *more)
        found[3] = np.where(found[0, 1] > 0, found[3], np.nan)
        return found


def _finite(baseline: np.ndarray, effect: np.ndarray) -> Paired:
    if not np.isfinite(effect).all():
        raise NonFinite(DIVERGED)
    return Paired(baseline, effect)


def blocks(rollout: Rollout) -> Iterator[tuple[slice, Paired, np.ndarray]]:
    """A few days at a time: which they are, the pair, and the scenario's own draws."""
    baseline, scenario = rollout.baseline, rollout.scenario
    days = max(1, _BLOCK // max(baseline[:, 0].size, scenario[:, 0].size))
    for first in range(0, baseline.shape[1], days):
        some = slice(first, first + days)
        yield some, Paired.of(baseline[:, some], scenario[:, some]), scenario[:, some]
