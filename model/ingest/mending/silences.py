"""Counts that are low because they have not been reported: frozen totals, and the last days."""

from collections.abc import Callable, Sequence

import numpy as np

from model.core.grid import TimeGrid

Switched = Callable[[int | np.ndarray, np.ndarray], np.ndarray]
"""Whether a policy switched about those steps in those regions, which could explain a fall."""

_EXPECTED = 20
"""With so many expected, a count of zero is no chance, however dispersed the counts are."""
_FEWEST_ZEROS = 3
"""Fewer days in a row may be a holiday."""
_LEAST_FALL = 0.3
"""On the log scale. A last step within a quarter of what was expected does little harm."""
_STEEP = {"day": 0.12, "week": 0.4, "month": 0.4}
"""A fall in each step, on the log scale, beyond what a turn in the true trend brings about."""
_SURE = 4.0
"""Standard deviations by which the last step must fall short."""
_REMEMBERED = 56
"""Steps from which the usual noise is taken."""


def unwritten_zeros(values: np.ndarray) -> np.ndarray:
    """The empty cells of a count that is often 1 but never 0, from its first step to its last."""
    known = np.isfinite(values)
    ones = np.count_nonzero(values == 1)
    if ones < max(_EXPECTED, np.count_nonzero(known) / 20) or (values == 0).any():
        return np.zeros(values.shape, bool)
    begun, not_ended = (known.any(1)[::order].cumsum()[::order] > 0 for order in (1, -1))
    return np.asarray(~known & (begun & not_ended)[:, None])


def stopped(values: np.ndarray, grid: TimeGrid, switched: Switched) -> np.ndarray:
    """Zeros where many were expected: a week or more of them, or those that end the data.

    What is expected is the lesser of the last two on that weekday, so weekends off are left alone.
    """
    week = grid.steps_in(7)
    quiet = np.pad((values == 0) | np.isnan(values), ((1, 1), (0, 0))).T
    region, start = np.nonzero(quiet[:, 1:] & ~quiet[:, :-1])
    end = np.nonzero(~quiet[:, 1:] & quiet[:, :-1])[1]
    # Within monthly data a zero may well be a season's closure.
    long = (end == len(values)) | ((end - start >= week) & (not grid.by_month))
    region, start, end = (each[long & (start >= 2 * week)] for each in (region, start, end))
    days = start[:, None] + np.arange(week)
    before = np.fmin(*(values[days - back, region[:, None]] for back in (week, 2 * week)))
    sure = np.nansum(before * (days < end[:, None]), axis=1) >= _EXPECTED
    found = np.zeros(values.shape, bool)
    for at, first, stop in zip(region[sure], start[sure], end[sure], strict=True):
        # Where days are often skipped, a few more are no news, and will be caught up on.
        habitual = (
            stop - first < week and (values[max(first - _REMEMBERED, 0) : first, at] == 0).any()
        )
        zeros = np.count_nonzero(values[first:stop, at] == 0) >= min(week, _FEWEST_ZEROS)
        found[first:stop, at] = zeros and not habitual and not switched(first, at)
    return np.asarray(found & (values == 0))


def incomplete(
    values: np.ndarray, grid: TimeGrid, switched: Switched, pools: Sequence[np.ndarray]
) -> np.ndarray:
    """The last steps, where they fall away from the trend: in one region, or in a pool of them."""
    found, steps = np.zeros(values.shape, bool), np.isfinite(values).any(1).cumsum().argmax() + 1
    lag = grid.season if steps >= 3 * grid.season or not grid.by_month else 1
    if grid.step not in _STEEP or steps < 2 * lag + 4:
        return found
    recent = values[:steps][-_REMEMBERED - lag :].astype(float)
    recent[recent < 0] = np.nan
    now, before = recent[lag:], recent[:-lag]
    both = np.isfinite(now + before)

    def pooled(regions: np.ndarray) -> int:
        sums = (
            np.where(both[:, regions], each[:, regions], 0).sum(1)[:, None]
            for each in (now, before)
        )
        return int(_tails(next(sums), next(sums), grid, lag, _SURE)[0])

    # Among many regions one is always low by chance, so one alone must fall further.
    own = _tails(now, before, grid, lag, 2 * _SURE)
    tails = own.copy()
    tails[own > 0] *= ~switched(steps - own[own > 0], np.flatnonzero(own))
    for pool in pools:
        # One large region can pull down a sum, so the others must show it too.
        rest, tail = pool[own[pool] == 0], pooled(pool)
        short = pool if pooled(rest) else pool[own[pool] > 0]
        if tail and len(short) and switched(steps - tail, short).mean() < 0.5:
            tails[short] = np.maximum(tails[short], tail)
    found[:steps] = np.arange(steps)[::-1, None] < tails
    return np.asarray(found & np.isfinite(values))


def _tails(
    now: np.ndarray, before: np.ndarray, grid: TimeGrid, lag: int, noise_allowed: float
) -> np.ndarray:
    """How many last steps of each series fall short, against their counts `lag` steps before."""
    tails = np.zeros(now.shape[1], int)
    growth = np.log((now + 1) / (before + 1))
    growth[~(before > 0)] = np.nan
    falling = np.flatnonzero(growth[-1] < -_LEAST_FALL / 2)
    growth, before = growth[:, falling], before[:, falling]
    longest = max(grid.steps_in(7), 2)
    for steps in range(1, min(longest, len(growth) - 3) + 1) if len(falling) else ():
        past = growth[:-steps]
        (trend,) = _quantiles(past[-max(longest, 3) :], 0.5)
        short = (np.fmin(trend, past[-1]) if lag == 1 else trend) - growth[-steps:]
        # For normal noise, the median size of a difference is about one standard deviation.
        noise, wildest = _quantiles(np.abs(np.diff(past, axis=0)), 0.5, 0.97)
        short = short.cumsum(axis=0) if lag == 1 else short
        expected = before[-steps] if lag == 1 else before[-1]
        noise = np.maximum(noise, np.sqrt(2 / expected))
        least = np.maximum(noise_allowed * noise, _LEAST_FALL)
        least = np.fmax(least, steps * _STEEP[grid.step] + np.fmax(trend - past[-1], 0) * (lag > 1))
        least = np.maximum(least, wildest)
        all_short = ~(short <= np.maximum(2 * noise, 0.1)).any(axis=0)
        deepening = short[-1] >= short[0]
        tails[falling[all_short & deepening & (short[-1] > least) & (expected >= _EXPECTED)]] = (
            steps
        )
    return tails


def _quantiles(values: np.ndarray, *shares: float) -> np.ndarray:
    """Of each column's known values. NumPy's `nanquantile` would loop over the columns."""
    ranks = np.outer(shares, (np.isfinite(values).sum(axis=0) - 1).clip(0)).round().astype(int)
    return np.take_along_axis(np.sort(values, axis=0), ranks, axis=0)
