"""Whether a column is a count, a stock or a rate, as its name and its values show."""

import re

import numpy as np

from model.core.grid import TimeGrid
from model.core.outcome import Kind


def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![a-z])({pattern})(?![a-z])")


_PEOPLE = "cases|deaths|infections|admissions|hospitali[sz]ations|fatalities|births"
_NAMED: tuple[tuple[Kind, re.Pattern[str]], ...] = (
    ("count", _words("per.(day|week|month|quarter|year)$")),
    ("rate", _words("rates?|per|[a-z]*percapita|pct|percent(age)?|share|ratio|index|log|ln")),
    ("rate", re.compile("%|per_?1[0-9]*[km]?$|100k")),
    ("count", _words("new|admissions|admitted")),
    ("stock", _words("beds|occupied|occupancy|active|current(ly)?|in.hospital|in.icu|inpatients")),
    ("count", _words(f"{_PEOPLE}|count|visits|tests|crimes|arrests|claims|sales|overdoses")),
)
"""The first that matches decides, so `cases_per_100k` is a rate and `active_cases` a stock."""

_SMOOTH = 0.25
"""Independent events vary from step to step by at least their mean, and a level by far less."""
_ALIKE = 4.0
"""Regions' sizes differ by far more than this factor, and their rates seldom do."""
_FEW = 3
"""Counts this small can look smooth, above all where their zeros are left empty."""
_ENOUGH = 20
"""Steps with both neighbours known, to judge how smooth a series is."""


def named_kind(column: str) -> Kind | None:
    return next((kind for kind, words in _NAMED if words.search(column)), None)


def counts_people(column: str) -> bool:
    """Whether its name says that it is whole, and cannot exceed the population."""
    return bool(re.search(f"(^|_)({_PEOPLE})$", column)) and named_kind(column) != "rate"


def inferred_kind(
    column: str, values: np.ndarray, population: np.ndarray, grid: TimeGrid, cohort: bool
) -> Kind | None:
    """`values` is [step, region]. Data by day or week is taken for counts unless it shows
    otherwise. Longer steps hold rates as often, so there what nothing settles is None."""
    if kind := named_kind(column):
        return kind
    known = values[np.isfinite(values)]
    if 4 * np.count_nonzero(known < 0) > np.count_nonzero(known > 0):
        return "rate"
    if (known == known.round()).all():
        if known.sum() < _FEW * len(known) or not _is_smooth(values):
            return "count"
        return None if grid.by_month else "stock"
    if cohort:
        return "stock"
    if column.endswith("rate") or _is_per_head(values, population):
        return "rate"
    return None if grid.by_month else "count"


def _is_smooth(values: np.ndarray) -> bool:
    """Second differences of Poisson counts have a variance of six times their mean."""
    held = np.diff(values, axis=0)[values[1:] > 0] == 0
    # A limit or a capacity stays put, and then jumps.
    if len(held) >= _ENOUGH and held.mean() > 0.9:
        return True
    bends = np.diff(values, 2, axis=0)
    known = np.isfinite(bends)
    if np.count_nonzero(known) < _ENOUGH:
        return False
    return bool(
        np.square(bends[known], dtype=float).sum() < _SMOOTH * 6 * values[1:-1][known].sum()
    )


def _is_per_head(values: np.ndarray, population: np.ndarray) -> bool:
    """Whether it does not grow with the regions' sizes or, failing those, is alike in all."""
    level = np.nansum(values, 0, float) / np.isfinite(values).sum(0).clip(1)
    sized = (population > 0) & (level > 0)
    if np.count_nonzero(sized) >= 5 and population[sized].max() > _ALIKE * population[sized].min():
        # The slope is 1 for what adds up over people, and 0 for a rate.
        return bool(np.polyfit(np.log(population[sized]), np.log(level[sized]), 1)[0] < 0.4)
    low, high = np.nanquantile(values, [0.1, 0.9])
    return bool(high < _ALIKE * low)
