from datetime import date
from io import BytesIO
from zipfile import ZipFile

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from model.core.errors import InvalidInput, TooLarge
from model.reports.assemble import assemble
from model.reports.export import encode, table
from model.reports.tables import hubverse
from model.scenarios.answer import Answer
from model.scenarios.trajectories import compute
from tests.model.scenarios.toy import Multiplier, day, edit, panel_of, resolved


def table_of(panel, end=39):
    question = resolved(panel, edit("add", "masks", 30), end=day(end))
    return table(question, compute(question, Multiplier()), None, "id")


def test_the_table_has_a_row_per_region_date_and_outcome_and_leaves_missing_days_empty():
    values = np.arange(300.0).reshape(100, 3)
    values[31, 1] = np.nan
    frame = table_of(panel_of(values=values), end=104)
    bounded = [q + b for q in ("baseline", "scenario", "effect") for b in ("", "_lower", "_upper")]
    assert frame.columns == [
        *("region", "date", "outcome", *bounded),
        *(
            "baseline_mean",
            "scenario_mean",
            "effect_mean",
            "forecast",
            "estimated",
            "model",
            "answer",
        ),
    ]
    assert frame.height == 3 * 75
    assert frame.null_count().row(0) == (0, 0, 0, *[1] * 9, *[0] * 7)
    missing, next_day = frame.filter(region="south").rows(named=True)[1:3]
    assert (missing["date"], missing["effect"]) == (date(2020, 2, 1), None)
    assert next_day["baseline"] == 97
    assert next_day["effect_lower"] == pytest.approx(97 * np.expm1(-0.2 * 1.45), 1e-5)


@pytest.mark.parametrize("format", ["csv", "parquet", "json", "xlsx"])
def test_every_format_reads_back_as_the_table(format):
    values = np.ones((100, 3))
    values[31, 1] = np.nan
    frame = table_of(panel_of(values=values, regions=("NA", "São Tomé, north", 'a "b"')))
    read = getattr(pl, f"read_{format.replace('xlsx', 'excel')}")
    back = read(
        BytesIO(encode(frame, format)),
        **{"schema": frame.schema} if format in ("csv", "json") else {},
    )
    assert_frame_equal(back, frame, check_dtypes=False)


def test_the_means_add_up_to_the_answers_and_the_workbook_says_what_it_is():
    values = np.ones((100, 3))
    values[31, 1] = np.nan
    question = resolved(panel_of(values=values), edit("add", "masks", 30), end=day(110))
    found = compute(question, Multiplier())
    frame = table(question, found, None, "id")
    answer = Answer.model_validate_json(assemble(question, found, "id"))
    for name, mean in answer.summary["cases"].means:
        assert frame[f"{name}_mean"].sum() == pytest.approx(mean, 1e-5)
    assert frame.select("forecast", "estimated").sum().row(0) == (3 * 11, 1)

    content = encode(frame, "xlsx", answer)
    first, rows = pl.read_excel(content, sheet_id=0).values()
    told = [*answer.question.edits, answer.summary["cases"].sentence, answer.cautions[0].text]
    assert set(told) <= set(first[:, 1])
    assert rows.height == frame.height
    # A date with a time of day is too wide for its column, and shows as ###.
    assert b'formatCode="yyyy-mm-dd"' in ZipFile(BytesIO(content)).read("xl/styles.xml")


def test_names_stay_text_in_a_spreadsheet():
    names = ("=1+1", "{=A1}", "@SUM(A1)", "+1", "-2+3", "http://example.org", "01")
    frame = table_of(panel_of(regions=names))
    in_csv = pl.read_csv(encode(frame, "csv"), infer_schema=False)
    assert not in_csv["region"].str.contains(r"^[=+\-@]").any()
    assert in_csv["effect"].str.starts_with("-").all()
    workbook = encode(frame, "xlsx")
    sheet = ZipFile(BytesIO(workbook)).read("xl/worksheets/sheet1.xml")
    assert b"<f" not in sheet
    assert b"hyperlink" not in sheet
    assert tuple(pl.read_excel(workbook)["region"].unique(maintain_order=True)) == names


def test_a_sheet_holds_every_row_of_a_long_table_and_the_header_of_an_empty_one():
    frame = pl.DataFrame({"n": np.arange(1001), "text": ["_x0041_ <&"] * 1001})
    assert_frame_equal(pl.read_excel(encode(frame, "xlsx")), frame)
    assert pl.read_excel(encode(frame.clear(), "xlsx"), raise_if_empty=False).columns == [
        "n",
        "text",
    ]


def test_a_table_too_long_for_a_sheet_is_refused():
    with pytest.raises(TooLarge, match="parquet"):
        encode(pl.DataFrame({"n": np.zeros(2**20)}), "xlsx")


def test_hubverse_quantiles_are_of_whole_weeks_dated_by_their_saturday():
    question = resolved(panel_of(), edit("add", "masks", 100), end=day(120))
    frame = hubverse.quantiles(question, Multiplier())
    assert frame.columns[-3:] == ["output_type", "output_type_id", "value"]
    weeks = frame.select("reference_date", "horizon", "target_end_date").unique(maintain_order=True)
    assert weeks.rows() == [
        (date(2020, 4, 11), 1, date(2020, 4, 18)),
        (date(2020, 4, 11), 2, date(2020, 4, 25)),
    ]
    assert frame.height == 3 * 4 * 2 * 23
    effect = frame.filter(scenario_id="effect", location="all regions", horizon=1)
    sizes = np.linspace(0.5, 1.5, 41)
    expected = np.quantile(7 * 600 * sizes * np.expm1(-0.2 * sizes), effect["output_type_id"])
    assert effect["value"].to_list() == pytest.approx(expected, 1e-5)


def test_a_weekly_row_goes_to_the_epidemiological_week_that_holds_most_of_it():
    # Rows are dated by Wednesdays, so Sunday to Wednesday are four of their seven days.
    question = resolved(panel_of(steps=30, step="week"), start=day(70), end=day(70))
    frame = hubverse.quantiles(question, Multiplier()).filter(scenario_id="baseline")
    assert frame.filter(location="south").select("target_end_date", "value").unique().rows() == [
        (date(2020, 3, 14), 200)
    ]


def test_a_window_without_a_whole_week_is_refused_with_an_end_that_works():
    with pytest.raises(InvalidInput, match="2020-04-18"):
        hubverse.check(resolved(panel_of(), start="2020-04-06", end="2020-04-17"))
    hubverse.check(resolved(panel_of(), start="2020-04-06", end="2020-04-18"))
