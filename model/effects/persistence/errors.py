"""Learning the noise of some series: its parts, each region's scale, and each cell's weight."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import scipy  # Its parts are slow to import, so this way each waits for its first use.
from jaxtyping import Bool, Float
from scipy.special import expit

from model.core.series import divide
from model.effects.persistence.noise import UNKNOWN, Cells, Columns, Filter, Noise

CENTRE = np.array([-2, -2.5, -2.5, -4, -1, -1, 1, 0.5])
SPREAD = np.array([2, 2, 2, 2, 3, 2, 1.5, 1.5])
"""The normal prior of a `Noise`'s log variances and logits, where a typical step has size 1.
Every part is expected to be there, so a short series is not taken to be free of drift."""
MOST_KEPT = np.array([0.97, 0.995])
"""Bounds on `memory` and `momentum`. Nearer to 1, the filter loses its digits."""
TAIL = 5
"""Degrees of freedom of an innovation."""
TOLD = 0.8
"""A weight falls as its own innovation grows, so the likelihood's curvature is only this share of
what the weights say. It is the mean slope of the score, over the mean weight, in normal noise."""
NEARBY = ([0, 0.35], [1, -0.7])
"""A filter over time. Turbulence comes in spells, so nearby innovations bear on a cell's variance:
the next one for a third of its own, and each further one for 70% of that."""
USUAL_DATE = 60
"""A date's turbulence is judged as if so many more regions had been as calm as usual."""
CALMEST = 1e-3
"""No region's scale is below this share of the usual one, even in data without noise."""
SEARCHED = 200_000
"""So many numbers settle eight parameters. Of more, evenly spaced regions are searched."""
FOLDS, FACTORS = 5, 3
"""A region's factors come from the other folds, so that it cannot explain its own noise."""
FEWEST_ALIKE = 10
"""Among fewer regions, who moves with whom cannot be told from chance."""


def noise_of(point: np.ndarray) -> Noise:
    return Noise(*np.exp(point[:-2]), *(MOST_KEPT * expit(point[-2:])))


def pooled_scales(
    squares: np.ndarray, counts: np.ndarray, usual: float
) -> Float[np.ndarray, " region"]:
    """Standard deviations, drawn together on the log scale as far as chance explains them."""
    counts = counts * (squares > 0)
    if not counts.any():
        return np.full(len(counts), usual)
    logs = np.log(divide(squares, counts, 1))
    # Twice the sampling variance of a normal sample's log variance, since tails are heavy.
    doubt = 4 / np.maximum(counts, 1e-9)
    centre = np.average(logs, weights=counts)
    # Regions differ in variance by a quarter at least.
    spread = max(np.average((logs - centre) ** 2 - doubt, weights=counts), 0.05)
    scales = np.exp((centre + (logs - centre) / (1 + doubt / spread)) / 2)
    return np.asarray(np.maximum(scales, CALMEST * usual))


def explained(white: Columns) -> tuple[Cells, float]:
    """Each region's ridge regression of its last column: residuals, and the log marginal cost."""
    gram = white.mT @ white
    precision = gram[:, :-1, :-1] + np.eye(gram.shape[1] - 1)
    fitted = np.linalg.solve(precision, gram[:, :-1, -1:])
    squares = gram[:, -1, -1].sum() - (fitted * gram[:, :-1, -1:]).sum()
    cost = (squares + np.linalg.slogdet(precision)[1].sum()) / 2
    return white[..., -1] - (white[..., :-1] @ fitted)[..., 0], float(cost)


def _nearby(cells: np.ndarray) -> Cells:
    before, after = (scipy.signal.lfilter(*NEARBY, way) for way in (cells, cells[:, ::-1]))
    return np.asarray(before + after[:, ::-1])


@dataclass(frozen=True, eq=False)
class Errors:
    seen: Bool[np.ndarray, "region step"]
    season: int
    usual: float
    """A typical change from one step to the next."""
    scale: Float[np.ndarray, " region"]
    point: np.ndarray
    """The `Noise`, on the scale of its prior."""
    counting: Cells
    """The variance that comes of counting rare events, or else zero."""
    weight: Cells
    factors: Columns
    told: float = 1
    """`TOLD`, once there are weights."""

    @classmethod
    def first_guess(cls, series: Cells, seen: np.ndarray, season: int, usual: float) -> "Errors":
        """`usual` stands in where no series moves."""
        squares = (np.diff(series) ** 2 * seen[:, 1:]).sum(1)
        scale, none = pooled_scales(squares, seen[:, 1:].sum(1), usual), np.zeros(seen.shape)
        usual = float(np.exp(np.log(scale).mean()))
        return cls(seen, season, usual, scale, CENTRE, none, none + 1, none[..., None][..., :0])

    @property
    def noise(self) -> Noise:
        return noise_of(self.point)

    @property
    def sampling(self) -> Cells:
        """`counting`, in units of each region's scale."""
        return np.asarray(np.minimum(self.counting / self.scale[:, None] ** 2, UNKNOWN))

    @cached_property
    def filter(self) -> Filter:
        return Filter(self.noise, self.season, np.where(self.seen, self.sampling, UNKNOWN))

    def take(self, regions: slice | np.ndarray) -> "Errors":
        names = ("seen", "scale", "counting", "weight", "factors")
        return replace(self, **{name: getattr(self, name)[regions] for name in names})

    def whiten(self, columns: Columns) -> Columns:
        """The factors, with loadings of variance 1, and then `columns`."""
        scale = self.scale[:, None, None]
        both = np.concatenate([self.factors * self.noise.alike**0.5, columns / scale], -1)
        return np.asarray(self.filter.whiten(both) * np.sqrt(self.weight * self.seen)[..., None])

    def searched(self, columns: Columns, steps: int, tick: Callable[[], None]) -> "Errors":
        """With the most probable noise for the last of `columns`. Every region has coefficients
        of its own on the others, so that no effect is taken for noise."""
        regions = slice(None, None, -(-(columns.size + self.factors.size) // SEARCHED))
        some, columns = self.take(regions), columns[regions]
        absent = {"seasonal": self.season == 1, "alike": not self.factors.size}
        free = np.array([not absent.get(name) for name in Noise._fields])

        def moved(errors: Errors, values: np.ndarray) -> Errors:
            point = self.point.copy()
            point[free] = values
            return replace(errors, point=point)

        def cost(values: np.ndarray) -> float:
            tick()
            tried = moved(some, values)
            volume = np.log(tried.filter.variance()).sum() / 2
            prior = (((tried.point - CENTRE) / SPREAD) ** 2).sum() / 2
            return float(explained(tried.whiten(columns))[1] + volume + prior)

        # The step of the differences is far above the rounding that `UNKNOWN` causes.
        options = {"maxiter": steps, "eps": 1e-3, "ftol": 0, "gtol": 0.1, "maxls": 6}
        bounds = [(-16, 6)] * free.sum()
        best = scipy.optimize.minimize(
            cost, self.point[free], method="L-BFGS-B", bounds=bounds, options=options
        )
        return moved(self, best.x)

    def rescaled(self, residual: Cells, doubt: Columns, kept: np.ndarray) -> "Errors":
        """With the scales and weights that residuals show, which have `kept` of their variance.

        `doubt` has draws of what else they could be. Without it, a cell that a flexible curve had
        fitted would seem calm.
        """
        squares = explained(self.whiten(residual[..., None]))[0] ** 2
        squares += (self.whiten(doubt)[..., self.factors.shape[-1] :] ** 2).mean(-1)
        # The first value of a series only sets its level.
        counted = 1.0 * (self.seen & (self.seen.cumsum(1) > 1))
        squares *= counted / kept[:, None]
        # The variance of counting is known, so only the rest of an innovation tells of the scale.
        free = counted * (1 - self.sampling / self.filter.variance())
        count = (free**2).sum(1)
        total = np.maximum(count + (free * (squares - 1)).sum(1), (free**2 * (1 - free)).sum(1) / 2)
        scale = pooled_scales(total * self.scale**2, count, self.usual)
        squares /= self.weight * (1 + free * ((scale / self.scale)[:, None] ** 2 - 1))
        # To weigh the skewed errors of counting would bias them.
        squares = counted + free * (squares - 1)
        # No region counts for more than three standard deviations toward a date's turbulence.
        date = (USUAL_DATE + np.minimum(squares, 9).sum(0)) / (USUAL_DATE + counted.sum(0))
        weight = (TAIL + counted + _nearby(counted)) / date
        weight /= TAIL + squares / date + _nearby(squares / date)
        return replace(self, scale=scale, weight=weight, told=TOLD)

    def with_factors(self, residual: Cells) -> "Errors":
        """With the leading principal components of other regions' smoothed residuals."""
        if len(residual) < FEWEST_ALIKE:
            return self
        standard = residual / self.scale[:, None]
        smooth = standard - self.filter.white_part(standard, self.noise.white + self.sampling)
        white = self.filter.whiten(smooth) * np.sqrt(self.weight)
        fold, factors = np.arange(len(residual)) % FOLDS, np.zeros((*residual.shape, FACTORS))
        for one in range(FOLDS):
            others = fold != one
            mix = np.linalg.svd(white[others], full_matrices=False)[0][:, :FACTORS]
            factors[~others, :, : mix.shape[1]] = smooth[others].T @ mix / others.sum() ** 0.5
        return replace(self, factors=factors)
