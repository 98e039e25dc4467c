"""Smoothing and filling of reported series. Time is the first axis, and NaN is missing."""

from dataclasses import replace
from functools import reduce
from itertools import pairwise

import numpy as np

from model.core.grid import WEEK, days_solved
from model.core.panel import Flows, Panel
from model.core.spans import Spans


def period_of(panel: Panel) -> int:
    """Steps that are pooled against weekday noise: a week, unless all policies are single doses."""
    if panel.step != "day":
        return 1
    on = panel.calendar != 0
    days, switches = on.sum((0, 1)), (on[1:] != on[:-1]).sum((0, 1))
    brief = 2 * days < WEEK * switches
    # A rule for weekends is brief too, but most of its days recur a week later.
    irregular = (on[WEEK:] != on[:-WEEK]).sum((0, 1)) > days / 2
    dosed = (brief & (irregular | bool(panel.systems)))[switches > 0]
    return 1 if len(dosed) and dosed.all() else WEEK


def by_day(panel: Panel) -> Panel:
    """The panel as an epidemic is solved: a week's row stands on each of its days."""
    days = days_solved(panel.step)
    if days == 1:
        return panel
    flows = panel.flows
    if flows.dated:
        flows = Flows(flows.origin, flows.destination, flows.weight.repeat(days, axis=0), True)
    return replace(
        panel,
        first=panel.grid.first_date_in(0),
        step="day",
        values=panel.values.repeat(days, axis=0),
        spans=Spans.of(panel.calendar.repeat(days, axis=0)),
        flows=flows,
    )


def divide(top: np.ndarray, bottom: np.ndarray, otherwise: float = np.nan) -> np.ndarray:
    out = np.full(np.broadcast(top, bottom).shape, otherwise, np.float64)
    quotient: np.ndarray = np.divide(top, bottom, out=out, where=bottom > 0)
    return quotient


def mean_of(values: np.ndarray, axis: int) -> np.ndarray:
    """The mean of what is there; NaN where nothing is."""
    return divide(np.asarray(np.nansum(values, axis, np.float64)), np.isfinite(values).sum(axis))


def centred_mean(values: np.ndarray, width: int) -> np.ndarray:
    """The mean over `width` days, from the nearest whole window at either end."""
    if width == 1 or len(values) < width:
        return values.astype(np.float64)
    known, count = np.isfinite(values), len(values) - width + 1
    total, counted = (
        reduce(np.add, (part[day : day + count] for day in range(width)))
        for part in (np.where(known, values, np.float64(0)), known.astype(np.int16))
    )
    return divide(total, counted).take(np.arange(len(values)) - width // 2, axis=0, mode="clip")


def known_neighbours(known: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each day, the nearest known days before and after it. At an end they are the same."""
    days = len(known)
    day = np.arange(days, dtype=np.int32).reshape(-1, *[1] * (known.ndim - 1))
    before = np.maximum.accumulate(np.where(known, day, -1), axis=0)
    after = np.minimum.accumulate(np.where(known, day, days)[::-1], axis=0)[::-1]
    before, after = np.where(before < 0, after, before), np.where(after == days, before, after)
    return before.clip(0, days - 1), after.clip(0, days - 1)


def bridged(values: np.ndarray) -> np.ndarray:
    """Gaps closed by straight lines and the ends held; zero where a series has no value at all."""
    known = np.isfinite(values)
    if known.all():
        return values
    day = np.arange(len(values)).reshape(-1, *[1] * (values.ndim - 1))
    before, after = known_neighbours(known)
    low, high = (np.take_along_axis(values, i, 0) for i in (before, after))
    line: np.ndarray = low + divide(day - before, after - before, 0) * (high - low)
    return np.where(np.isnan(line), 0, line)


def level_of(values: np.ndarray, period: int) -> np.ndarray:
    """The level underneath a reported series: smooth, without gaps, never negative."""
    return bridged(centred_mean(np.where(values < 0, np.nan, values), period))


def weekday_factors(values: np.ndarray, period: int, weeks: int | None = None) -> np.ndarray:
    """Each series' reporting pattern over its last `weeks`, indexed by day modulo `period`."""
    if period == 1 or len(values) < 2 * period:
        return np.ones((period, *values.shape[1:]))
    first = 0 if weeks is None else max(0, len(values) - weeks * period)
    recent = values[first:]
    level = level_of(recent, period)
    weight = np.where(recent >= 0, np.sqrt(level), 0)
    ratio = np.nan_to_num(np.minimum(divide(recent, level), period))
    phase = np.arange(first, len(values)) % period
    top, bottom = (
        np.stack([part[phase == day].sum(0) for day in range(period)])
        for part in (weight * ratio, weight)
    )
    # A region leans on the pattern of all regions as if that were one more week of its own.
    pooled = divide(top.sum(1, keepdims=True), bottom.sum(1, keepdims=True), 1)
    prior = weight.mean(0) + 1e-9
    factors = (top + prior * pooled) / (bottom + prior)
    return divide(factors, factors.mean(0), 1)


def expected_of(values: np.ndarray, period: int, weeks: int | None = None) -> np.ndarray:
    """What each day would have reported without noise."""
    factors = weekday_factors(values, period, weeks)[np.arange(len(values)) % period]
    expected: np.ndarray = level_of(values, period) * factors
    return expected


def fading_sum(values: np.ndarray, kept: np.ndarray | float) -> np.ndarray:
    """Each day's value, plus the share `kept` of the day before's sum."""
    sums, shares = values.copy(), np.broadcast_to(kept, values.shape)
    for day in range(1, len(sums)):
        sums[day] += shares[day] * sums[day - 1]
    return sums


def blocks_of(values: np.ndarray, period: int) -> np.ndarray:
    """Whole periods that end on the last day, as [block, day of the block, ...]."""
    return values[len(values) % period :].reshape(-1, period, *values.shape[1:])


def runs_of(on: np.ndarray) -> np.ndarray:
    """For how many days in a row each series has been on, today included."""
    runs = on.astype(np.int16)
    for yesterday, today in pairwise(runs[:, None]):
        today *= yesterday + 1
    return runs


def ages(calendar: np.ndarray) -> np.ndarray:
    """Days since each span in force began; zero where a policy is off."""
    on = calendar != 0
    return np.asarray(runs_of(on) - on)


def sizes_of(panel: Panel) -> np.ndarray:
    """Populations or, failing those, the first outflows. The median stands in for an unknown."""
    size, flows = panel.population, panel.flows
    if not (size > 0).any() and not panel.systems:
        first = flows.weight[np.isfinite(flows.weight).all(1).argmax()]
        size = np.bincount(flows.origin, first, len(size))
    known = size > 0
    return np.where(known, size, np.median(size[known]) if known.any() else 1).astype(np.float32)
