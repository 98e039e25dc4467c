from datetime import date
from itertools import accumulate

import polars as pl
import pytest

from model.core.errors import InvalidInput
from tests.model.ingest.samples import first_series, noted, series

CUMULATIVE = {"cumulative": ["cases"]}
COUNTS = [40, 52, 31, 60, 0, 75, 58, -3, 90, 66, 71, 49]


def test_a_fall_in_a_running_total_is_a_noted_revision(read_alone):
    dataset = read_alone(series([33903, 33705, 33705]), CUMULATIVE)
    assert first_series(dataset) == [-198, 0]
    (note,) = noted(dataset, "revision")
    assert "A -198 on 2021-01-02" in note.message
    assert (note.regions, note.dates) == (("A",), (date(2021, 1, 2),))


def test_running_totals_from_the_start_equal_their_counts(read_alone):
    assert (
        read_alone(series(accumulate(COUNTS)), CUMULATIVE).digest
        == read_alone(series(COUNTS)).digest
    )


def test_a_total_from_before_the_first_day_is_no_days_count(read_alone):
    dataset = read_alone(series(accumulate([9000, *COUNTS])), CUMULATIVE)
    assert first_series(dataset) == COUNTS
    assert noted(dataset, "cumulative")[0].dates == (date(2021, 1, 1),)


@pytest.mark.parametrize("gap", ["", None])
def test_a_rise_over_a_gap_is_shared_among_its_days(read_alone, gap):
    dataset = read_alone(series([0, 100, gap, 110, 115]), CUMULATIVE)
    assert first_series(dataset) == [0, 100, 5, 5, 5]


def test_a_column_that_looks_cumulative_is_flagged_until_it_is_declared(read_alone):
    text = series(accumulate(COUNTS))
    assert read_alone(text).panel.running_totals == ("cases",)
    assert noted(read_alone(text), "cumulative")[0].column == "cases"
    assert read_alone(text, {"not_cumulative": ["cases"]}).panel.running_totals == ()
    assert read_alone(series(COUNTS)).panel.running_totals == ()


def test_counts_declared_cumulative_are_refused(read_alone):
    with pytest.raises(InvalidInput, match="declared cumulative, but often falls"):
        read_alone(series(COUNTS * 2), CUMULATIVE)


def test_real_running_totals_are_recognised_and_give_the_real_counts(read_alone, reference_data):
    rows = pl.read_csv(
        reference_data / "us-covid" / "observations-jhu-daily.csv", infer_schema=False
    )
    flagged = set(read_alone(rows.write_csv()).running_totals)
    assert {"cum_cases", "cum_deaths", "cum_tests"} <= flagged
    assert not {"cases", "deaths"} & flagged
    totals = rows.select("date", "region", cases="cum_cases").write_csv()
    counts = rows.select("date", "region", "cases").write_csv()
    assert read_alone(totals, CUMULATIVE).digest == read_alone(counts).digest
