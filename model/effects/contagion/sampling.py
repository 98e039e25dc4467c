"""Draws from the posterior of an outcome's linear terms."""

import numpy as np
from scipy.linalg import cholesky, solve_triangular
from scipy.special import log_ndtr, ndtri_exp

from model.effects.contagion.prior import POOLED, Prior

TAIL = 4
"""Degrees of freedom of the policies' spread around their common mean."""


def sample(
    precision: np.ndarray, shift: np.ndarray, prior: Prior, count: int, rng: np.random.Generator
) -> np.ndarray:
    """Gibbs draws, [draw, term], for the likelihood `exp(shift @ b - b @ precision @ b / 2)`.

    Pooled terms share a mean and a spread, both learned, so that a policy the data cannot speak
    for is given the range of the others. Horseshoe terms stay near zero unless the data insist.
    """
    order = np.argsort(prior.sign != 0, kind="stable")
    scale, kind, sign = prior.scale[order], prior.kind[order], prior.sign[order]
    precision, shift = (
        precision[np.ix_(order, order)] * np.outer(scale, scale),
        shift[order] * scale,
    )
    pooled, sparse = kind == POOLED, kind >= 0
    group = kind[sparse]
    sizes = np.bincount(group)

    def inverse_gamma(shape: float | np.ndarray, rate: np.ndarray) -> np.ndarray:
        return np.asarray(rate / rng.gamma(shape, size=np.shape(rate)))

    term, mean, variance = np.zeros((3, len(scale)))
    variance += 1
    own, shared = np.ones(len(group)), np.ones(len(sizes))
    centre, spread = 0.0, 1.0
    draws = np.empty((count + count // 5, len(scale)))
    for draw in draws:
        root = cholesky(precision + np.diag(1 / variance), lower=True, check_finite=False)
        term = draw[:] = _signed_normal(root, shift + mean / variance, term, sign, rng)

        weight = 1 / inverse_gamma(
            (TAIL + 1) / 2, (TAIL + (term[pooled] - centre) ** 2 / spread) / 2
        )
        certainty = 1 + weight.sum() / spread
        centre = rng.normal(weight @ term[pooled] / spread / certainty, certainty**-0.5)
        squares = weight @ (term[pooled] - centre) ** 2
        spread = float(inverse_gamma(1 + len(weight) / 2, np.asarray(0.25 + squares / 2)))
        mean[pooled], variance[pooled] = centre, spread / weight

        # The half-Cauchy scales as inverse-gamma mixtures (Makalic and Schmidt, 2016).
        halves = term[sparse] ** 2 / 2
        own = inverse_gamma(1, 1 / inverse_gamma(1, 1 + 1 / own) + halves / shared[group])
        totals = np.bincount(group, halves / own, len(sizes))
        shared = inverse_gamma((sizes + 1) / 2, 1 / inverse_gamma(1, 1 + 1 / shared) + totals)
        # A term that the data never reach stays within a few times its scale.
        variance[sparse] = np.maximum(1 / (1 / (own * shared[group]) + 1 / 100), 1e-10)
    result: np.ndarray = (draws[-count:] * scale)[:, np.argsort(order)]
    return result


def _signed_normal(
    root: np.ndarray,
    shift: np.ndarray,
    last: np.ndarray,
    sign: np.ndarray,
    rng: np.random.Generator,
) -> np.ndarray:
    """A normal with precision `root @ root.T`, whose last terms are held to their signs."""
    free = len(sign) - np.count_nonzero(sign)
    white = solve_triangular(root, shift, lower=True, check_finite=False)
    corner = root[free:, free:]
    precision, pull, signed = corner @ corner.T, corner @ white[free:], last[free:].copy()
    for i, side in enumerate(sign[free:]):
        sd = precision[i, i] ** -0.5
        centre = side * (signed[i] + (pull[i] - precision[i] @ signed) * sd**2) / sd
        above = centre - ndtri_exp(np.log(rng.random()) + log_ndtr(centre))
        signed[i] = side * sd * max(above, 0)
    white[:free] += rng.standard_normal(free)
    white[free:] = corner.T @ signed
    term: np.ndarray = solve_triangular(root.T, white, check_finite=False)
    term[free:] = signed
    return term


def representative(summaries: np.ndarray, count: int) -> np.ndarray:
    """Rows whose quantiles of each column match those of all the rows, chosen by herding."""
    levels = np.array([0.03, 0.05, 0.08, 0.25, 0.5, 0.75, 0.92, 0.95, 0.97])
    below = summaries[:, None] <= np.quantile(summaries, levels, axis=0)
    features = (below - below.mean(0)) / np.sqrt(levels * (1 - levels))[:, None]
    features = features.reshape(len(summaries), -1)
    cost = (features**2).sum(1) / 2
    chosen = np.empty(count, np.int64)
    for place in range(count):
        chosen[place] = best = np.argmin(cost)
        cost += features @ features[best]
        cost[best] = np.inf
    return chosen
