from datetime import date, timedelta
from itertools import accumulate

import numpy as np
import pytest

from model.core.errors import InvalidInput
from tests.model.ingest.samples import CLEAN, first_series, noted, series, table_of, text_of

TOWN = "region,population\nA,5000\n"
USUAL = [12, 9, 14, 8, 11, 7, 13, 10]


@pytest.mark.parametrize("column", ["cases", "new_admissions"])
@pytest.mark.parametrize("value", [5001, -5001, "1e12"])
def test_more_people_than_the_population_are_refused_by_cell(read_alone, column, value):
    with pytest.raises(InvalidInput, match=f"row 4, column '{column}'.*population of A, 5,000"):
        read_alone(series([12, 9, value, 8], column=column), regions=TOWN)


def test_the_whole_population_is_still_possible(read_alone):
    assert first_series(read_alone(series([12, 5000, 8]), regions=TOWN)) == [12, 5000, 8]


def test_without_a_population_the_worlds_is_the_ceiling(read_alone):
    with pytest.raises(InvalidInput, match=r"row 3, column 'cases': 1e\+12 in one day"):
        read_alone(series([12, "1e12", 8]))


def test_running_totals_are_judged_by_their_rises(read_alone):
    options = {"cumulative": ["cases"], "week_dated_by": "first_day"}
    totals = list(accumulate([2000] * 5))
    assert first_series(read_alone(series(totals, step=7), options, regions=TOWN)) == [2000] * 5
    with pytest.raises(InvalidInput, match=r"row 7.*a rise of 90,000 in one week"):
        read_alone(series([*totals, 100_000], step=7), options, regions=TOWN)


def test_a_later_version_is_held_to_the_population_too(read_alone, add):
    first = read_alone(series([120, 90]), regions=TOWN)
    with pytest.raises(InvalidInput, match="row 2, column 'cases': 6,000"):
        add(first, observations=series([None, None, 6000]))
    with pytest.raises(
        InvalidInput, match=r"stored cases of 2021-01-01: 120.*population of A, 100"
    ):
        add(first, regions="region,population\nA,100\n")


def test_one_large_value_in_another_column_is_kept_and_noted(read_alone):
    dataset = read_alone(series([*USUAL, 600_000], column="aid"), regions=TOWN)
    assert first_series(dataset, "aid")[-1] == 600_000
    assert "A 600000 on 2021-01-09" in noted(dataset, "stray")[0].message


@pytest.mark.parametrize(
    "spending",
    [[1e6 * value for value in USUAL], [0] * 30 + [4e9], [*USUAL, 4000, 9000], [*USUAL, 1e7, 2e7]],
    ids=["always", "seldom", "by degrees", "often"],
)
def test_what_plainly_counts_no_people_may_exceed_the_population(read_alone, spending):
    dataset = read_alone(series(spending, column="spending"), regions=TOWN)
    assert first_series(dataset, "spending") == spending


def test_a_stray_flow_is_refused(read):
    flows = CLEAN["flows"] + "01,01,7\n01,São Tomé,1e12\n"
    with pytest.raises(InvalidInput, match="row 7, column 'weight': '1e12' is out of all scale"):
        read(flows=flows)


def test_a_population_in_thousands_is_noted_where_no_day_exceeds_it(read_alone):
    dataset = read_alone(series(USUAL), regions="region,population\nA,20\n")
    assert noted(dataset, "small_population")[0].regions == ("A",)


def with_whole(name, parts, beyond=0):
    rows = [("date", "region", "cases")]
    for day, value in enumerate(USUAL):
        counts = {f"R{part}": value + part for part in range(parts)}
        counts[name] = sum(counts.values()) + beyond
        rows += [(date(2021, 1, 1) + timedelta(day), *count) for count in counts.items()]
    return text_of(rows)


@pytest.mark.parametrize(("name", "parts", "beyond"), [("US", 4, 0), ("Total", 2, 9)])
def test_a_region_that_totals_the_others_is_refused(read_alone, name, parts, beyond):
    with pytest.raises(InvalidInput, match=f"row {parts + 2}.*'{name}' looks like the total"):
        read_alone(with_whole(name, parts, beyond))


def test_a_sum_that_could_be_chance_is_noted_and_a_large_region_is_not(read_alone):
    assert noted(read_alone(with_whole("US", 2)), "total_region")[0].regions == ("US",)
    assert not noted(read_alone(with_whole("Capital", 4, beyond=3)), "total_region")


def districts(seed):
    trend = np.exp(np.sin(np.arange(40) / 9))[:, None]
    return np.random.default_rng(seed).poisson(trend * [400, 150, 90, 260, 60, 120]).astype(float)


@pytest.mark.parametrize(
    "totals",
    [
        lambda d: [d.sum(1) * np.where(np.arange(40) % 5, 1, 1.01)],
        lambda d: [d.sum(1) * 1.03],
        lambda d: [d[:, :3].sum(1), d[:, 3:].sum(1), d.sum(1)],
        lambda d: [d[:, 1:4].sum(1)],
    ],
    ids=["inexact", "with some of unknown residence", "nested", "one province"],
)
def test_totals_at_any_level_are_refused_until_they_are_left_out(read_alone, totals):
    parts = districts(0)
    text = table_of(np.column_stack([parts, *totals(parts)]), "callouts")
    names = [f"R{6 + at}" for at in range(len(totals(parts)))]
    with pytest.raises(
        InvalidInput, match=f"column 'callouts': {', '.join(map(repr, names))} look"
    ):
        read_alone(text)
    assert read_alone(text, {"leave_out": names}).panel.values.sum() == parts.sum()


@pytest.mark.parametrize("seed", range(1, 6))
def test_a_capital_as_large_as_all_the_rest_is_no_total(read_alone, seed):
    values = np.column_stack([districts(seed), districts(seed + 10).sum(1)])
    assert not noted(read_alone(table_of(values, "callouts")), "total_region")
