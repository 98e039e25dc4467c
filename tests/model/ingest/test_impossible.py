from datetime import date, timedelta
from itertools import accumulate

import pytest

from model.core.errors import InvalidInput
from tests.model.ingest.samples import CLEAN, first_series, noted, series, text_of

TOWN = "region,population\nA,5000\n"
USUAL = [12, 9, 14, 8, 11, 7, 13, 10]


@pytest.mark.parametrize("column", ["cases", "deaths"])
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


def test_another_column_is_refused_only_for_a_stray_value(read_alone):
    with pytest.raises(InvalidInput, match="row 10, column 'admissions': 999,999"):
        read_alone(series([*USUAL, 999_999], column="admissions"), regions=TOWN)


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


def test_a_code_for_missing_is_refused_but_a_revision_of_that_size_is_kept(read_alone):
    with pytest.raises(InvalidInput, match=r"row 3.*-999 stands in 3 cells"):
        read_alone(series([5, -999, 7, -999, -2, -999]))
    assert first_series(read_alone(series([5, -999, 7]))) == [5, -999, 7]


def test_weekly_counts_among_daily_ones_are_refused(read_alone):
    weeks = ([None] * 6 + [70]) * 6
    with pytest.raises(InvalidInput, match=r"row 10.*from here on A reports once a week"):
        read_alone(series(USUAL + weeks))
    assert read_alone(series(USUAL + weeks[7:])).step == "day"
    assert read_alone(series(USUAL + weeks, column="volume")).step == "day"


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
