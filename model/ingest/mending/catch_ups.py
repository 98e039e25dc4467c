"""Counts that cover the gap before them: weekly sums among daily rows, and catching up."""

import numpy as np

from model.core.grid import TimeGrid

_HABIT = 4
"""So many gaps of one length in a row, or with a catch-up after them, are a way of reporting."""
_ABOVE = 2.5
"""A single report this many times the usual is more than a busy weekday."""
_SURE = 5.0
"""Standard deviations of a Poisson count, which leave room for some overdispersion."""


def spread_over_gaps(values: np.ndarray, grid: TimeGrid) -> tuple[np.ndarray, np.ndarray]:
    """The values with each such count shared evenly among its steps, and which steps those are."""
    shared = np.zeros(values.shape, bool)
    region, step = np.isfinite(values.T).nonzero()
    first = np.diff(region, prepend=-1) != 0
    gap = np.where(first, step, np.diff(step, prepend=0) - 1)
    if not gap.any() or grid.step == "year":
        return values, shared
    count, regions = values[step, region].astype(float), values.shape[1]
    week = grid.steps_in(7)

    def by_region(weights: np.ndarray, among: np.ndarray) -> np.ndarray:
        return np.asarray(np.bincount(region[among], weights[among], regions)[region])

    # A schedule is read as sums, unless daily reports beside it show that it only samples them.
    plain = (gap == 0) & (count >= 0)
    scheduled, covered = _scheduled(gap, first)
    beside = _beside(plain, region, scheduled)
    usual = _usual(count, region, plain, week, beside)
    sums = by_region(count, beside) >= by_region(usual * np.sqrt(covered), beside)
    scheduled &= sums
    covered = np.where(scheduled, covered, 1)

    usual = _usual(count / covered, region, plain | scheduled, week, (gap > 0) & ~scheduled)
    # From here on only the few reports that may cover a gap matter.
    last, few = np.append(first[1:], True), np.flatnonzero((gap > 0) | scheduled)
    region, step, first, last, gap, count, covered, usual = (
        each[few] for each in (region, step, first, last, gap, count, covered, usual)
    )
    after_gap = np.isfinite(usual)
    short = after_gap & ~first & (gap <= week)
    excess, expected = by_region(count - usual, short), by_region(usual, short)
    habit = (by_region(np.ones(len(gap)), short) >= _HABIT) & (
        excess > _SURE * np.sqrt(expected.clip(0) + 1)
    )
    habit &= short & (2 * excess > by_region(usual * gap, short))
    # A weekday that is always high has not caught up with anything.
    same_weekday = np.nan_to_num(values[(step - grid.season).clip(0), region])
    bar = np.where((grid.season > 1) & (gap < grid.season) & (step >= grid.season), same_weekday, 0)
    times = count / np.maximum(usual, 1e-9)
    single = after_gap & (times > _ABOVE) & (count > 1.5 * bar)
    single &= count - usual > _SURE * np.sqrt(usual.clip(0) + _SURE)
    # With no report after it, a leap far past the gap's worth may be growth.
    single &= ~last | (times <= 1.5 * (gap + 1))
    whole = habit | (single & (first | (2 * times >= gap + 1)))
    covered = np.where(whole, gap + 1, np.where(single, np.nan_to_num(times).round(), covered))

    spread = values.copy()
    reports = np.flatnonzero(covered > 1)
    lengths = covered[reports].astype(int)
    each = np.repeat(reports, lengths)
    days = step[each] - (np.arange(len(each)) - np.repeat(lengths.cumsum() - lengths, lengths))
    each, days = each[days >= 0], days[days >= 0]
    spread[days, region[each]] = count[each] / covered[each]
    shared[days, region[each]] = True
    return spread, shared


def _scheduled(gap: np.ndarray, first: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Reports that come at a fixed distance, and how many steps each then covers."""
    # A region's first report follows no other, and takes the distance of its second.
    following = np.append(np.where(first[1:], 0, gap[1:]), 0)
    gap = np.where(first, following, gap)
    run = np.cumsum(first | (np.diff(gap, prepend=-1) != 0))
    return (np.bincount(run)[run] >= _HABIT) & (gap >= 2), gap + 1


def _beside(plain: np.ndarray, region: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """The `wanted` reports with one of a single step among the few around them in their region."""
    at, found = np.flatnonzero(wanted), np.zeros(len(wanted), bool)
    near = (at + np.array([-3, -2, -1, 1, 2, 3])[:, None]) % len(wanted)
    found[at] = (plain[near] & (region[near] == region[at])).any(axis=0)
    return found


def _usual(
    count: np.ndarray, region: np.ndarray, among: np.ndarray, near: int, wanted: np.ndarray
) -> np.ndarray:
    """The higher of the means of the `near` nearest reports before and after each `wanted` one.

    NaN without any, and for all other reports.
    """
    at, asked, usual = np.flatnonzero(among), np.flatnonzero(wanted), np.full(len(count), np.nan)
    so_far = np.append(0, count[at].cumsum())
    low, high = (np.searchsorted(region[at], region[asked], side) for side in ("left", "right"))
    before, after = (np.searchsorted(at, asked, side) for side in ("left", "right"))
    means = [
        (so_far[stop] - so_far[start]) / np.where(stop > start, stop - start, np.nan)
        for start, stop in (
            (np.maximum(before - near, low), before),
            (after, np.minimum(after + near, high)),
        )
    ]
    usual[asked] = np.fmax(*means)
    return usual
