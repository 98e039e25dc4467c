"""From paired draws to totals and intervals. Draws are always the last axis."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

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
        return np.broadcast_to(draws[..., 0], (len(levels), *draws.shape[:-1]))
    rank = levels * (count - 1)
    below = rank.astype(np.int64)
    ordered = np.sort(draws)
    low, high = ordered[..., below], ordered[..., below + 1]
    between: np.ndarray = low + (high - low) * (rank - below).astype(draws.dtype)
    return np.moveaxis(between, -1, 0)


def interval(draws: np.ndarray) -> np.ndarray:
    """The `BOUNDS` of a 90% interval, on a new first axis."""
    return quantiles(draws, _LEVELS)


def named(bounds: np.ndarray) -> dict[str, float]:
    return dict(zip(BOUNDS, bounds.tolist(), strict=True))


@dataclass(frozen=True, eq=False)
class Paired:
    """The effect is summed by itself, so that days without one add exactly zero."""

    baseline: np.ndarray
    effect: np.ndarray

    @classmethod
    def nothing(cls) -> "Paired":
        return cls(np.zeros(1), np.zeros(1))

    def __add__(self, other: "Paired") -> "Paired":
        return Paired(self.baseline + other.baseline, self.effect + other.effect)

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
        total = Paired(self.baseline.sum(axis, np.float64), self.effect.sum(axis, np.float64))
        if not np.isfinite(total.effect).all():
            raise NonFinite(DIVERGED)
        return total

    def intervals(self) -> list[np.ndarray]:
        """Of the baseline, the scenario and the effect."""
        return [interval(self.baseline), interval(self.scenario), interval(self.effect)]

    def relative_interval(self) -> np.ndarray:
        """NaN where the baseline is not positive."""
        return np.where(interval(self.baseline)[0] > 0, interval(self.relative), np.nan)


def blocks(rollout: Rollout) -> Iterator[tuple[Paired, np.ndarray]]:
    """A few days at a time: the pair, and the scenario's own draws."""
    baseline, scenario = rollout.baseline, rollout.scenario
    days = max(1, _BLOCK // max(baseline[:, 0].size, scenario[:, 0].size))
    for day in range(0, baseline.shape[1], days):
        before, after = baseline[:, day : day + days], scenario[:, day : day + days]
        yield Paired(before, after - before), after
