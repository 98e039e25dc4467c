"""Scores of forecasts against what was observed."""

import numpy as np

QUANTILES = np.array([0.01, 0.025, *np.arange(1, 20) / 20, 0.975, 0.99])
"""The levels that forecast hubs use."""


def weighted_interval_score(quantiles: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """Twice the mean pinball loss, for `QUANTILES` on the last axis."""
    over = quantiles - truth[..., None]
    score: np.ndarray = 2 * np.maximum((1 - QUANTILES) * over, -QUANTILES * over).mean(-1)
    return score


def at_level(quantiles: np.ndarray, level: float) -> np.ndarray:
    return quantiles[..., int(np.abs(QUANTILES - level).argmin())]
