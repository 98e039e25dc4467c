"""How an effect depends on the time since a policy began, and since it ended.

A dose is a stack of thin layers, each with an age of its own. The layers that are at least `a`
steps old add up to the lowest dose of the last `a + 1` steps. So raising a dose starts the curve
anew for the rise alone, and a repeal ends the effect but for what lingers.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from jaxtyping import Float
from scipy.ndimage import maximum_filter1d, minimum_filter1d

from model.core.axes import Index

KNOTS = 11
"""Ages at which a curve has a free value. On 40 years they are 0, 1, 2, 3, 5, 7, 10 and so on."""
STAIRS = 4
"""A curve goes from one knot to the next in at most so many stairs, which keeps cost linear."""
LINGERING = (0.2, 1.0)
"""The spans over which an effect can die away after a repeal, as shares of the default window."""
TERMS = KNOTS + len(LINGERING)
COARSE = 4
"""So many terms describe a curve that is known only roughly: a region's own, or a spillover."""

Extreme = Callable[[int], np.ndarray]
"""The lowest or the highest dose, of a step and so many before it."""


def _stairs(ends: list[int]) -> list[list[int]]:
    return [
        np.unique(np.ceil(np.linspace(*pair, STAIRS + 1)[1:])).astype(int).tolist()
        for pair in pairwise(ends)
    ]


def leading_root(covariance: np.ndarray) -> Float[np.ndarray, "term coarse"]:
    """The `COARSE` largest principal axes, each times its standard deviation."""
    variances, axes = (part[..., ::-1][..., :COARSE] for part in np.linalg.eigh(covariance))
    # An axis has no sign of its own, and rounding must not choose one.
    return np.asarray(axes * np.copysign(np.sqrt(np.maximum(variances, 0)), axes.sum(0)))


@dataclass(frozen=True)
class Basis:
    """A curve's terms are its values at the knots, and then the amounts that linger."""

    steps: int
    """The length of the fitted history. Past it a curve stays where it is."""
    window: int

    @cached_property
    def knots(self) -> Index:
        spaced = np.geomspace(2, self.steps + 2, KNOTS) - 2
        return np.maximum(spaced.round().astype(np.int64), np.arange(KNOTS))

    @property
    def memory(self) -> int:
        """Doses from more steps ago than this play no part."""
        return max(int(self.knots[-1]), self.window)

    @cached_property
    def _lags(self) -> tuple[list[list[int]], list[list[int]]]:
        ends = [0, *(round(share * self.window) for share in LINGERING)]
        return _stairs(self.knots.tolist()), _stairs(ends)

    def terms(self, dose: np.ndarray, lowest: Extreme, highest: Extreme) -> np.ndarray:
        """What each term is multiplied by, on a new last axis."""
        aged, ended = self._lags
        older = [dose, *(sum(map(lowest, lags)) / len(lags) for lags in aged), 0 * dose]
        lingering = [sum(map(highest, lags)) / len(lags) - dose for lags in ended]
        return np.stack([a - b for a, b in pairwise(older)] + lingering, -1)

    def columns(self, dose: Float[np.ndarray, "*at step"]) -> Float[np.ndarray, "*at step term"]:
        """A dose is taken to have stood at its first value since long before."""
        return self.terms(
            dose,
            lambda lag: minimum_filter1d(dose, lag + 1, mode="nearest", origin=lag // 2),
            lambda lag: maximum_filter1d(dose, lag + 1, mode="nearest", origin=lag // 2),
        )

    @cached_property
    def wander(self) -> Float[np.ndarray, "term term"]:
        """A root of the covariance with which a curve strays: a random walk in log age, of
        variance 1 by the end of the default window. Its columns are a curve's coordinates."""
        clock = np.log(self.knots + 2) / np.log(self.window + 2)
        root = np.eye(TERMS) / 2
        root[:KNOTS, :KNOTS] = np.tril(np.ones(KNOTS)) * np.sqrt(np.diff(clock, prepend=0))
        return root

    @property
    def early(self) -> Float[np.ndarray, "knot coordinate"]:
        """From coordinates to a curve's values within the default window."""
        return self.wander[: np.count_nonzero(self.knots <= self.window)]

    @cached_property
    def shapes(self) -> tuple[Float[np.ndarray, "coordinate shape"], Float[np.ndarray, " shape"]]:
        """The courses that effects commonly take, and the prior chance of each.

        Effects that come at once, that build and that fade are taken to be about equally common,
        and delayed and passing ones rarer. Any pace is as likely as double that pace.
        """
        age, pace = self.knots, np.geomspace(2, max(self.steps / 2, 4), 6)[:, None]
        fading, some = np.exp(-age / pace), pace[::2]
        families = [
            (0.25, np.ones((1, KNOTS))),
            (0.25, np.minimum((age + 1) / pace, 1)),
            (0.15, 1 - np.exp(-(age + 1) / some)),
            (0.20, fading),
            (0.05, (1 + fading[::2]) / 2),
            (0.05, 1 - np.exp(-((age / some) ** 3))),
            (0.05, (age + 1) / some * np.exp(1 - (age + 1) / some)),
        ]
        curves = np.concatenate([family for _, family in families])
        chances = np.concatenate([np.full(len(f), share / len(f)) for share, f in families])
        # Most effects end with their policy. The others die away over about a window.
        settled = curves[:, [np.searchsorted(age[:-1], self.window / 2)]]
        terms = np.concatenate([np.hstack([curves, settled * [x, x]]) for x in (0, 0.5)])
        return np.linalg.solve(self.wander, terms.T), np.outer([0.7, 0.3], chances).ravel()

    @cached_property
    def coarse(self) -> Float[np.ndarray, "coordinate coarse"]:
        """The few directions in which the common shapes differ most."""
        shapes, chances = self.shapes
        return leading_root((shapes * chances) @ shapes.T)
