"""Estimates of what was not reported. Time is the first axis, regions the second."""

import numpy as np
from scipy.ndimage import maximum_filter

from model.core.series import bridged, centred_mean, divide, weekday_factors

BACKLOG = 4
"""A report beside a gap that is this many times any other near it holds other days' counts."""


def _backlogs(values: np.ndarray, period: int) -> np.ndarray:
    missing = np.pad(np.isnan(values), [(1, 1)] + [(0, 0)] * (values.ndim - 1))
    # A whole period on either side, so that a weekly reporter is compared with its like.
    others = np.arange(-period - 1, period + 2).reshape(-1, *[1] * (values.ndim - 1)) != 0
    nearby = maximum_filter(
        np.nan_to_num(values, nan=-1), footprint=others, mode="constant", cval=-1
    )
    return np.asarray((missing[:-2] | missing[2:]) & (nearby >= 0) & (values > BACKLOG * nearby))


def _common_trend(level: np.ndarray) -> np.ndarray:
    """An index that moves as the regions do that report on both of two days."""
    both = (level[1:] > 0) & (level[:-1] > 0)
    # Square roots keep the largest region from setting the pace alone.
    today, before = (
        np.sqrt(np.where(both, x, 0)).sum(1, keepdims=True) for x in (level[1:], level[:-1])
    )
    change = 2 * np.log(divide(today, before, 1))
    return np.asarray(np.exp(np.concatenate([change[:1] * 0, change.cumsum(0)]).clip(-30, 30)))


def filled(values: np.ndarray, period: int, signed: np.ndarray | bool = False) -> np.ndarray:
    """From the days around a gap, the weekday pattern and, through a long gap, the other regions.

    In a `signed` column a negative value is a true one, and no revision of earlier reports.
    """
    if np.isfinite(values).all() or len(values) < 2:
        return np.where(np.isfinite(values), values, 0)
    steady = np.where(_backlogs(values, period) | (values < 0), np.nan, values)
    level = centred_mean(steady, period)
    trend = _common_trend(level)
    factors = weekday_factors(steady, period)[np.arange(len(values)) % period]
    estimate = np.where(signed, bridged(values), bridged(level / trend) * trend * factors)
    return np.where(np.isfinite(values), values, estimate).astype(np.float32)
