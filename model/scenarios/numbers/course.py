"""The course of each outcome through the window: its peak, days above a level, and growth."""

import numpy as np
from jaxtyping import Float
from numpy.lib.stride_tricks import sliding_window_view

from model.scenarios.calendar.steps import days_between
from model.scenarios.numbers.draws import Paired, interval
from model.scenarios.numbers.totals import Measures
from model.scenarios.resolve import Resolved

Paths = Float[np.ndarray, "world outcome day draw"]
"""The baseline's, then the scenario's."""

GROWTH_DAYS = 28
"""Growth is averaged over four weeks: long against noise, and short against a wave's turning."""


def course(resolved: Resolved, by_date: Paired) -> Measures:
    week = min(resolved.record.week, len(resolved.window.steps))
    paths = np.stack(np.broadcast_arrays(by_date.baseline, by_date.scenario))
    smooth = _smoothed(paths, week)
    first = resolved.window.start + (week - 1) // 2
    measures = _peaks(smooth, first)
    if resolved.scope.thresholds:
        measures |= _days_above(resolved, smooth, week)
    if resolved.card.dynamics == "contagion":
        measures |= _growth(resolved, smooth, first)
    return measures


def _smoothed(paths: Paths, week: int) -> Paths:
    """The mean of each whole week of steps, which takes out the weekdays' pattern."""
    return np.asarray(sliding_window_view(paths, week, axis=2).sum(axis=-1) / week)


def _both(name: str, draws: np.ndarray) -> Measures:
    """The intervals of the baseline, the scenario and their paired difference."""
    bounds = interval(np.array([*draws, draws[1] - draws[0]]))
    parts = ("baseline", "scenario", "effect")
    return {f"{name}.{part}": bounds[:, place] for place, part in enumerate(parts)}


def _peaks(smooth: Paths, first: int) -> Measures:
    steps = np.rint(interval((first + smooth.argmax(axis=2)).astype(np.float64)))
    dates = {"peak.baseline_date": steps[:, 0], "peak.scenario_date": steps[:, 1]}
    return _both("peak", smooth.max(axis=2)) | dates


def _days_above(resolved: Resolved, smooth: Paths, week: int) -> Measures:
    record, steps = resolved.record, np.array(resolved.window.steps)
    levels = np.array([resolved.scope.thresholds.get(n, np.nan) for n in range(smooth.shape[1])])
    # The window's first and last days take the nearest whole week.
    nearest = np.clip(np.arange(len(steps)) - (week - 1) // 2, 0, smooth.shape[2] - 1)
    above = smooth[:, :, nearest] > levels[:, None, None]
    days = days_between(record.grid, steps, steps).astype(np.float64) @ above
    chance = (days > 0).mean(axis=-1)
    measures = _both("days_above", days) | {
        "days_above.threshold": levels,
        "days_above.probability_baseline": chance[0],
        "days_above.probability_scenario": chance[1],
    }
    return {name: np.where(np.isnan(levels), np.nan, part) for name, part in measures.items()}


def _growth(resolved: Resolved, smooth: Paths, first: int) -> Measures:
    """From when the typical edited region's change has shown in each outcome."""
    grid, last = resolved.record.grid, smooth.shape[2] - 1
    if not last:
        return {}
    changed = np.sort(resolved.first_changed[resolved.edited_within])
    lags = np.array([resolved.card.lag_days.get(name, 0) for name in resolved.record.outcomes])
    begins = np.zeros(len(lags), np.int64)
    if len(changed):
        begins += changed[len(changed) // 2] - first + np.rint(lags / grid.mean_days).astype(int)
    # Where the window ends sooner, as much of it as comes after that, and at least a week.
    begins = np.clip(begins, 0, max(0, last - resolved.record.week))
    ends = np.minimum(begins + grid.steps_in(GROWTH_DAYS), last)
    outcomes = np.arange(len(lags))
    before, after = smooth[:, outcomes, begins], smooth[:, outcomes, ends]
    known = np.minimum(before, after).min(axis=(0, 2)) > 0
    ratio = np.divide(after, before, out=np.ones_like(after), where=known[:, None])
    rate = np.log(ratio) / ((ends - begins) * grid.mean_days)[:, None]
    rates = {"growth": rate}
    if generation := resolved.scope.generation_days:
        rates["reproduction"] = np.exp(rate * generation)
    measures: Measures = {}
    for name, draws in rates.items():
        measures |= _both(name, draws)
        measures |= {f"{name}.start": first + begins, f"{name}.end": first + ends}
    return {name: np.where(known, part, np.nan) for name, part in measures.items()}
