from datetime import date

import pytest

from model.core.errors import InvalidInput
from tests.model.ingest.samples import NO_SPANS, noted, rewritten, series, spans

DATES = ("date", "start", "end")
FORMS = [
    *("%m/%d/%Y", "%d/%m/%Y", "%d.%m.%Y", "%m/%d/%y", "%d-%m-%Y", "%Y/%m/%d", "%Y%m%d"),
    *("%d %b %Y", "%d%b%Y", "%d-%b-%y", "%B %d, %Y", "%m/%d/%Y 12:00:00 AM"),
    *("%Y-%m-%d 00:00:00", "%Y-%m-%dT00:00:00.000Z", "%Y/%m/%d 23:00:00+00"),
    *("%A, %B %d, %Y", "%a %d/%m/%Y", "%Y年%m月%d日"),
]


@pytest.mark.parametrize("form", FORMS)
def test_the_digest_ignores_how_dates_are_written(read, clean, form):
    tables = rewritten(DATES, lambda cell: date.fromisoformat(cell).strftime(form))
    assert read(**tables).digest == clean.digest


def test_spreadsheet_serial_numbers_are_dates(read, clean):
    tables = rewritten(DATES, lambda cell: 44197 + int(cell[-2:]) - 1)
    assert read(**tables).digest == clean.digest


def test_day_and_month_are_never_guessed(read_alone):
    text = "date,region,cases\n01/01/2021,A,1\n01/02/2021,A,2\n01/02/2021,B,2\n"
    with pytest.raises(InvalidInput, match=r"row 3.*01 February 2021 or 02 January.*`date_order`"):
        read_alone(text)
    assert read_alone(text, {"date_order": "month_first"}).last == date(2021, 1, 2)


def test_one_table_does_not_settle_the_order_of_another(read_alone):
    with pytest.raises(InvalidInput, match=r"policies.csv, row 2, column 'start'"):
        read_alone("date,region,cases\n13/01/2021,A,1\n", policies=NO_SPANS + "A,p,01/02/2021,\n")


def test_two_orders_in_one_table_are_refused_by_row(read_alone):
    with pytest.raises(InvalidInput, match=r"rows 2 and 3.*day first.*month first"):
        read_alone("date,region,cases\n13/01/2021,A,1\n01/14/2021,A,2\n")


@pytest.mark.parametrize("cell", ["2021-02-30", "today", "17", "2021-W03", "0020-01-02", ""])
def test_what_is_no_date_is_refused_by_row(read_alone, cell):
    with pytest.raises(InvalidInput, match="row 3, column 'date'"):
        read_alone(f"date,region,cases\n2021-01-01,A,1\n{cell},A,2\n")


@pytest.mark.parametrize("cell", ["202113", "2021-13", "2021-W53", "KW 3"])
def test_a_week_number_that_is_in_doubt_is_refused_with_the_option(read_alone, cell):
    with pytest.raises(InvalidInput, match=r"row 2, column 'date'.*`week_numbers`"):
        read_alone(f"date,region,cases\n{cell},A,2\n")


@pytest.mark.parametrize("dated_by", ["last_day", "first_day"])
@pytest.mark.parametrize(("numbers", "day"), [("iso", 12), ("mmwr", 11)])
def test_a_numbered_week_ends_where_its_standard_says(read_alone, numbers, day, dated_by):
    options = {"week_numbers": numbers, "week_dated_by": dated_by}
    assert read_alone("date,region,cases\n203102,A,2\n", options).first == date(2031, 1, day)


def test_utc_stamps_of_local_midnights_are_read_in_their_zone(read_alone):
    text = "date,region,cases\n2021-03-27T23:00:00Z,A,1\n2021-03-28T22:00:00.000Z,A,2\n"
    assert "`time_zone`" in noted(read_alone(text), "time_zone")[0].message
    dataset = read_alone(text, {"time_zone": "Europe/Berlin"})
    assert (dataset.first, dataset.last) == (date(2021, 3, 28), date(2021, 3, 29))


@pytest.mark.parametrize("end", ["", "NA", "Ongoing", "9999-12-31"])
def test_a_span_without_an_end_stays_open(read_alone, end):
    dataset = read_alone(series([1, 2]), policies=f"{NO_SPANS}A,p,2021-01-02,{end}\n")
    assert spans(dataset) == [("A", "p", 2, None)]
