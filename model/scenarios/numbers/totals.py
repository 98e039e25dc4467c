"""Totals over the window and the regions, for one scenario or for many at once."""

from collections.abc import Sequence
from math import isnan
from typing import Any

import numpy as np
from jaxtyping import Bool

from model.core.forecaster import Alternative, Forecaster, Totals
from model.scenarios.data.record import Record
from model.scenarios.data.scope import Cover
from model.scenarios.numbers.draws import BOUNDS, Paired, interval

Measures = dict[str, np.ndarray]
"""Numbers by name, with outcomes on the last axis and an interval's bounds on the first.

`peak.effect` is the `effect` within the summary's `peak`. NaN stands for no such number.
"""

OVERALL = ("baseline", "scenario", "effect", "relative_effect", "edited_regions", "spillover")

_STEPS = ("baseline_date", "scenario_date", "start", "end")
"""Measures that are steps, and are given as dates."""

_FEWEST_DRAWS = 10
"""A reading that has fewer draws has no interval of its own."""

_MUCH = 1 / 3
"""Two readings differ much if one is this share smaller, and lies outside the other's interval."""


def totals_of(forecaster: Forecaster, over: Cover, alternatives: Sequence[Alternative]) -> Totals:
    """Each outcome totalled as its kind is, over each alternative's own window."""
    record = over.record
    sums = forecaster.totals(record.history, alternatives, over.weights)
    by_step = np.array([record.step_weights(one.stop - one.start) for one in alternatives])
    return Totals(*(part * by_step[..., None] for part in vars(sums).values()))


def summarise(totals: Totals, credited: Bool[np.ndarray, " draw"]) -> Measures:
    """The `OVERALL` intervals and what else follows from totals alone."""
    total = Paired(totals.baseline, totals.effect)
    overall = total.with_relative(totals.edited_regions, totals.spillover)
    return {
        **dict(zip(OVERALL, overall, strict=True)),
        "probability_of_decrease": (total.effect < 0).mean(axis=-1),
        "means.baseline": total.baseline.mean(axis=-1),
        "means.scenario": total.scenario.mean(axis=-1),
        "means.effect": total.effect.mean(axis=-1),
        **_readings(total.effect, credited),
    }


def by_outcome(measures: Measures, record: Record) -> dict[str, dict[str, Any]]:
    """The numbers of each `summary.Summary` that apply, as plain values."""
    return dict(zip(record.outcomes, _plain(measures, record), strict=True))


def summaries_of(
    totals: Totals, credited: Bool[np.ndarray, " draw"], record: Record
) -> list[dict[str, dict[str, Any]]]:
    """As `by_outcome`, for each of many alternatives."""
    measures = summarise(totals, credited).items()
    found = iter(_plain({name: x.reshape(*x.shape[:-2], -1) for name, x in measures}, record))
    return [{outcome: next(found) for outcome in record.outcomes} for _ in totals.baseline]


def _plain(measures: Measures, record: Record) -> list[dict[str, Any]]:
    """For each place on the last axis."""
    found: list[dict[str, Any]] = [{"relative_effect": None} for _ in measures["effect"][0]]
    for name, values in sorted(measures.items()):
        group, _, key = name.rpartition(".")
        for numbers, bounds in zip(found, np.atleast_2d(values).T.tolist(), strict=True):
            if isnan(bounds[0]):
                continue
            if key in _STEPS:
                bounds = [record.grid.date_of(step) for step in bounds]
            elif isnan(bounds[-1]):
                bounds[-1] = None
            place = numbers.setdefault(group, {}) if group else numbers
            place[key] = dict(zip(BOUNDS, bounds, strict=True)) if values.ndim > 1 else bounds[0]
    return found


def _readings(effect: np.ndarray, credited: np.ndarray) -> Measures:
    if not _FEWEST_DRAWS <= np.count_nonzero(credited) <= effect.shape[-1] - _FEWEST_DRAWS:
        return {}
    one, other = interval(effect[..., ~credited]), interval(effect[..., credited])
    apart = (one[0] < other[1]) | (other[2] < one[0]) | (other[0] < one[1]) | (one[2] < other[0])
    much = apart & (abs(one[0] - other[0]) > _MUCH * np.maximum(abs(one[0]), abs(other[0])))
    return {
        "readings.timing": np.where(much, one, np.nan),
        "readings.credited": np.where(much, other, np.nan),
    }
