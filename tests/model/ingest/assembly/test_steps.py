from datetime import date

import pytest

from model.core.errors import InvalidInput
from tests.model.ingest.samples import NO_SPANS, first_series, noted, series, spans

WEEKLY = "date,region,cases,masks\n2021-01-09,A,5,0\n2021-01-16,A,3,1\n2021-01-23,A,4,0\n"


def test_weekly_rows_give_weekly_steps_with_their_gaps(read_alone):
    dataset = read_alone(series([5, 3, None, 4, 6], step=7))
    assert (dataset.step, first_series(dataset)) == ("week", [5, 3, None, 4, 6])
    assert "last day" in noted(dataset, "weeks")[0].message


def test_empty_rows_between_the_weeks_change_nothing(read_alone):
    padded = series([*[""] * 6, 5, *[""] * 6, 3, *[""] * 6, 4])
    weekly = series([5, 3, 4], step=7, first=date(2021, 1, 7))
    assert read_alone(padded).digest == read_alone(weekly).digest


def test_a_week_that_is_on_is_on_for_the_seven_days_up_to_its_date(read_alone):
    dataset = read_alone(WEEKLY, policies=None)
    assert spans(dataset) == [("A", "masks", 10, 16)]
    assert dataset.panel.calendar[:, 0, 0].tolist() == [0, 1, 0]


def test_weeks_dated_by_their_first_day_come_to_the_same(read_alone):
    text = WEEKLY.replace("-09", "-03").replace("-16", "-10").replace("-23", "-17")
    dataset = read_alone(text, {"week_dated_by": "first_day"}, policies=None)
    assert dataset.digest == read_alone(WEEKLY, policies=None).digest
    assert dataset.first == date(2021, 1, 9)


def test_daily_flows_in_weekly_data_are_averaged_by_week(read_alone):
    flows = "date,origin,destination,weight\n2021-01-10,A,B,2\n2021-01-16,A,B,4\n2021-01-17,A,B,9\n"
    weight = read_alone(WEEKLY + "2021-01-09,B,1,0\n", flows=flows).panel.flows.weight
    assert weight[1:, 0].tolist() == [3, 9]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (series([5, 3, 4, 2], step=7) + "2021-01-04,B,1\n", "row 6.*dated on Fridays.*2021-01-04"),
        (series([5, 3, 4, 6], step=30), "30 days apart"),
        (series([5, 3, 4], step=30), "a row a month, but '2021-01-01' does not fit"),
        (series([5, 3, 4, 2, 6, 1, 4], step=14), "14 days apart"),
        (series([5, 3, 4]) + "2012-01-04,A,1\n", "row 5.*'2012-01-04' is over a year away"),
    ],
)
def test_dates_that_fit_no_step_are_refused(read_alone, text, message):
    with pytest.raises(InvalidInput, match=message):
        read_alone(text)


@pytest.mark.parametrize(
    ("step", "written", "first"),
    [
        ("year", "2019 2020 2022", "2019-12-31"),
        ("year", "2019-01-01 2020-01-01 2022-01-01", "2019-12-31"),
        ("year", "2019-06-30 2020-06-30 2022-06-30", "2019-06-30"),
        ("quarter", "2019Q4 2020Q1 2020Q3", "2019-12-31"),
        ("quarter", "Q4-2019 Q1-2020 Q3-2020", "2019-12-31"),
        ("quarter", "2019-10-01 2020-01-01 2020-07-01", "2019-12-31"),
        ("month", "2020-01 2020-02 2020-04", "2020-01-31"),
        ("month", "2020M01 2020M02 2020M04", "2020-01-31"),
        ("month", "Jan-2020 Feb-2020 Apr-2020", "2020-01-31"),
        ("month", "2020-01-15 2020-02-15 2020-04-15", "2020-01-31"),
        ("week", "2020-W52 2020-W53 2021-W02", "2020-12-27"),
    ],
)
def test_a_step_is_dated_by_its_last_day(read_alone, step, written, first):
    rows = "".join(f"{day},A,{n}\n" for day, n in zip(written.split(), (5, 3, 4), strict=True))
    dataset = read_alone("date,region,cases\n" + rows)
    assert (dataset.step, str(dataset.first)) == (step, first)
    assert first_series(dataset) == [5, 3, None, 4]


YEARLY = "year,region,sales,tax\n2018,A,5,0\n2019,A,3,1\n2020,A,4,1\n2021,A,6,0\n"


def test_a_span_of_periods_runs_from_the_first_day_of_one_to_the_last_of_another(read_alone):
    spelt = read_alone(YEARLY, {"ignore": ["tax"]}, policies=NO_SPANS + "A,tax,2019,2020Q4\n")
    assert spelt.policies["start", "end"].row(0) == (date(2019, 1, 1), date(2020, 12, 31))
    assert spelt.panel.calendar[:, 0, 0].tolist() == [0, 1, 1, 0]
    assert spelt.digest == read_alone(YEARLY, policies=None).digest


def test_later_rows_must_have_the_stored_step(read_alone, add):
    first = read_alone(YEARLY, policies=None)
    later = add(first, observations="year,region,sales,tax\n2022,A,7,1\n")
    assert later.panel.calendar[:, 0, 0].tolist() == [0, 1, 1, 0, 1]
    with pytest.raises(InvalidInput, match="has a row a month, but the dataset has a row a year"):
        add(first, observations="date,region,sales\n2022-01,A,7\n")
