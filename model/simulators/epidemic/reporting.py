"""From cases and deaths to the figures that get published."""

import numpy as np
from jaxtyping import Float

from model.simulators.epidemic.spec import WorldSpec

_DIP = np.array([-1.0, -0.45, 0.1, 0.2, 0.25, 0.3, -0.2])
"""From Sunday, which is every world's first day."""

Counts = Float[np.ndarray, "region outcome"]


def weekday_pattern(spec: WorldSpec) -> Float[np.ndarray, "7 region 1"]:
    """Each region's own multipliers, which average one over the week."""
    rng = spec.stream("weekday pattern")
    shape = _DIP[:, None] * rng.uniform(0.3, 1.7, spec.regions)
    pattern = np.exp(spec.setting("weekday") * (shape + rng.normal(0, 0.15, shape.shape)))
    return np.asarray(pattern / pattern.mean(axis=0))[..., None]


class Registry:
    """Counts with negative binomial noise, now and then held back for days and then released."""

    def __init__(self, spec: WorldSpec) -> None:
        self._rng = spec.stream("reports")
        self._dispersion = self._rng.uniform(25, 100)
        self._backlogs = spec.setting("backlogs")
        self._silent_days = np.zeros(spec.regions, int)
        self._held = np.zeros((spec.regions, 2))

    def publish(self, expected: Counts) -> Counts:
        rng, count = self._rng, len(expected)
        self._held += rng.poisson(rng.gamma(self._dispersion, expected / self._dispersion))
        stalls = (rng.random(count) < self._backlogs) * rng.integers(1, 5, count)
        self._silent_days = np.maximum(self._silent_days - 1, stalls)
        published = np.where(self._silent_days[:, None] > 0, 0, self._held)
        self._held -= published
        return published
