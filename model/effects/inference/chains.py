"""Checking chains against each other, and thinning them to a few draws that stand for all."""

import numpy as np
from jaxtyping import Float
from scipy.special import ndtri

from model.core.axes import Index
from model.core.card import Sampling

MOST_R_HAT = 1.05
FEWEST_EFFECTIVE = 100
"""Beyond these the chains' own error exceeds that of the draws that a model keeps."""

_LEVELS = np.array([0.03, 0.05, 0.08, 0.25, 0.5, 0.75, 0.92, 0.95, 0.97])
"""Quantiles that thinning keeps: most of them near the bounds of a 90% interval."""


def convergence(draws: Float[np.ndarray, "chain draw quantity"]) -> Sampling:
    """Rank-normalised split R-hat and effective sample size (Vehtari and others, 2021)."""
    chains, length = len(draws), draws.shape[1] // 2
    rows = draws[:, : 2 * length].reshape(2 * chains * length, -1)
    rank = rows[:, np.ptp(rows, axis=0) > 0].argsort(0).argsort(0)
    halves = ndtri((rank + 0.5) / len(rank)).reshape(2 * chains, length, -1)
    spectrum = np.fft.rfft(halves - halves.mean(1, keepdims=True), 2 * length, axis=1)
    autocovariance = np.fft.irfft(abs(spectrum) ** 2, axis=1)[:, :length].mean(0) / length
    within = autocovariance[0] * length / (length - 1)
    total = autocovariance[0] + halves.mean(1).var(0, ddof=1)
    correlation = 1 - (within - autocovariance) / total
    # Geyer's rule: sum pairs of lags for as long as they stay positive.
    pairs = correlation[0 : length - 1 : 2] + correlation[1:length:2]
    time = 2 * (pairs * np.logical_and.accumulate(pairs > 0)).sum(0) - 1
    r_hat, effective = np.sqrt(total / within).max(initial=1), len(rank) / time.max(initial=1)
    return Sampling(
        chains=chains,
        r_hat=round(r_hat, 3),
        effective_draws=round(effective),
        converged=bool(r_hat <= MOST_R_HAT and effective >= FEWEST_EFFECTIVE),
    )


def representative(summaries: Float[np.ndarray, "draw quantity"], count: int) -> Index:
    """Rows whose quantiles of each column match those of all the rows, chosen by herding."""
    below = summaries[:, None] <= np.quantile(summaries, _LEVELS, axis=0)
    features = (below - below.mean(0)) / np.sqrt(_LEVELS * (1 - _LEVELS))[:, None]
    features = features.reshape(len(summaries), -1).astype(np.float32)
    cost = (features**2).sum(1) / 2
    chosen = np.empty(count, np.int64)
    for place in range(count):
        chosen[place] = best = np.argmin(cost)
        cost += features @ features[best]
        cost[best] = np.inf
    return chosen
