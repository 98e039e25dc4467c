from datetime import date

import numpy as np
import pytest

from model.core.errors import InvalidInput
from model.core.grid import TimeGrid
from model.ingest.meaning.kinds import inferred_kind
from tests.model.ingest.samples import noted, series

DAYS, YEARS = TimeGrid("day", date(2021, 1, 1)), TimeGrid("year", date(2000, 12, 31))
RANDOM = np.random.default_rng(0)
PEOPLE = np.geomspace(1e5, 1e7, 8)
UNKNOWN = np.full(8, np.nan)
EVENTS = RANDOM.poisson(PEOPLE / 1e4, (30, 8)).astype(float)
LEVEL = (PEOPLE / 1e3 + RANDOM.normal(0, 3, (30, 8)).cumsum(0)).round()
PER_HEAD = RANDOM.normal(5, 0.5, (30, 8))
AMOUNT = PER_HEAD * PEOPLE


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("new_cases", "count"),
        ("cases_per_day", "count"),
        ("icu_admissions", "count"),
        ("active_cases", "stock"),
        ("beds", "stock"),
        ("cases_per_100k", "rate"),
        ("packspercapita", "rate"),
        ("log_gdp", "rate"),
    ],
)
def test_a_plain_name_settles_the_kind(name, kind):
    assert inferred_kind(name, AMOUNT, PEOPLE, YEARS, False) == kind


@pytest.mark.parametrize(
    ("values", "population", "by_day", "by_year"),
    [
        (EVENTS, PEOPLE, "count", "count"),
        (LEVEL, PEOPLE, "stock", None),
        (PER_HEAD, PEOPLE, "rate", "rate"),
        (PER_HEAD, UNKNOWN, "rate", "rate"),
        (PER_HEAD - 5, UNKNOWN, "rate", "rate"),
        (AMOUNT, PEOPLE, "count", None),
    ],
)
def test_otherwise_the_values_do(values, population, by_day, by_year):
    assert inferred_kind("y", values, population, DAYS, False) == by_day
    assert inferred_kind("y", values, population, YEARS, False) == by_year


def test_a_declared_kind_is_shown_and_carries_over(read_alone, add):
    guessed = read_alone(series([5, 30, 9], column="Load"))
    assert guessed.kinds == {"load": "count"}
    assert "`kinds`" in noted(guessed, "kinds")[0].message
    first = read_alone(series([5, 30, 9], column="Load"), {"kinds": "Load=stock"})
    later = add(first, observations=series([None, None, None, 7], column="Load"))
    assert (later.panel.kinds, noted(later, "kinds")) == ({"load": "stock"}, [])
    with pytest.raises(InvalidInput, match="Did you mean 'load'"):
        read_alone(series([5, 3], column="Load"), {"kinds": {"lod": "rate"}})


def test_a_yearly_rate_may_be_negative_or_only_ever_rise(read_alone):
    rows = "".join(f"{1990 + i},A,{i / 10 - 0.55:.2f},{5 + i / 10:.2f}\n" for i in range(12))
    dataset = read_alone("year,region,growth,log_wage\n" + rows)
    assert dataset.panel.kinds == {"growth": "rate", "log_wage": "rate"}
    assert dataset.panel.values[0, 0, 0] == pytest.approx(-0.55)
    assert (dataset.running_totals, noted(dataset, "revision")) == ((), [])
