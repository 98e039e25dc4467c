from datetime import date
from io import BytesIO

import numpy as np
import pandas as pd
import polars as pl
import pytest

from model.core.errors import InvalidInput
from model.ingest.read import files_in, read_dataset, read_folder
from tests.model.ingest.samples import CLEAN, cells, first_series, noted, workbook

TEXT = ("region", "name", "policy", "origin", "destination")


def typed(text):
    header, *rows = cells(text)

    def value(column, cell):
        if not cell or column in TEXT:
            return cell or None
        return date.fromisoformat(cell) if column in ("date", "start", "end") else float(cell)

    return [header, *([value(*pair) for pair in zip(header, row, strict=True)] for row in rows)]


def parquet(frame):
    frame.write_parquet(out := BytesIO())
    return out.getvalue()


SHEETS = {name: typed(text) for name, text in CLEAN.items()}


@pytest.mark.parametrize("key", ["workbook", "observations"])
def test_one_workbook_can_hold_every_table(write, clean, key):
    titled = {f"{name.title()} ": [["Our data"], [], *rows] for name, rows in SHEETS.items()}
    book = workbook(About=[["Collected by us"]], **titled)
    assert read_dataset(write(**{key: book})).digest == clean.digest


def test_each_table_can_be_a_workbook_of_its_own(read, clean):
    books = {
        name: workbook(About=[["Ours"]], Sheet1=rows, Sheet2=[]) for name, rows in SHEETS.items()
    }
    assert read(**books).digest == clean.digest


def test_a_number_in_a_workbook_is_never_taken_for_thousands(read_alone):
    book = workbook(Sheet1=[["date", "region", "cases"], [date(2021, 1, 2), 6, 1.125]])
    dataset = read_alone(book, {"decimal": "comma"})
    assert (first_series(dataset), dataset.panel.regions) == ([1.125], ("6",))


def test_text_in_a_workbook_is_read_as_text_in_a_csv_is(read_alone):
    rows = [["date", "region", "cases", "rain"], ["2021-01-01", "1.5", "1.200", 0.5]]
    dataset = read_alone(workbook(Sheet1=[*rows, ["2021-01-02", "1.5", 900, 2]]))
    assert (first_series(dataset), dataset.panel.regions) == ([1200, 900], ("1.5",))


def test_a_fault_in_a_workbook_names_its_sheet_and_row(write):
    rows = [[], ["Title"], ["date", "region", "cases"], ["soon", "A", 1]]
    with pytest.raises(InvalidInput, match="sheet 'observations', row 4, column 'date'"):
        read_dataset(write(workbook=workbook(observations=rows)))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (
            workbook(observations=SHEETS["observations"], Flow=[["x"]]),
            "meant for the table 'flows'",
        ),
        (workbook(A=[[1]], B=[[2]]), "no sheet named 'observations'"),
        (workbook(A=[[1]])[:-30], "damaged"),
        (b"PAR1 and no more", "cannot be read as Parquet"),
        (parquet(pl.DataFrame({"date": [[1, 2]]})), "nested"),
    ],
    ids=["misspelt sheet", "unnamed sheets", "cut workbook", "cut Parquet", "nested Parquet"],
)
def test_a_faulty_container_is_refused_with_its_cause(read_alone, content, message):
    with pytest.raises(InvalidInput, match=message):
        read_alone(content)


@pytest.mark.parametrize(
    "casts", [{}, {pl.Date: pl.Datetime("ns", "Asia/Tokyo"), pl.String: pl.Categorical}]
)
def test_parquet_gives_the_same_dataset(read, clean, casts):
    frames = {name: pl.DataFrame(rows[1:], rows[0], orient="row") for name, rows in SHEETS.items()}
    assert (
        read(**{name: parquet(f.cast(casts)) for name, f in frames.items()}).digest == clean.digest
    )


@pytest.mark.parametrize("kind", [pl.Float32, pl.Decimal(9, 3)])
def test_parquet_numbers_of_any_type_keep_their_value(read_alone, kind):
    rows = pl.DataFrame({"date": ["2021-01-01"], "region": [6.0], "cases": ["1.101"]})
    dataset = read_alone(parquet(rows.cast({"cases": kind})))
    assert dataset.observations.row(0) == ("6", date(2021, 1, 1), 1.101)


def touch(folder, *names):
    for name in names:
        (folder / name).touch()
    return folder


def test_a_folder_may_hold_other_files(tmp_path):
    touch(
        tmp_path,
        "Observations.CSV",
        "observations-old.csv",
        "flows.csv.gz",
        "~$flows.xlsx",
        "x.xlsx",
    )
    found = {name: path.name for name, path in files_in(tmp_path).items()}
    assert found == {"observations": "Observations.CSV", "flows": "flows.csv.gz"}


def test_a_folder_may_hold_just_a_workbook(tmp_path, clean):
    (tmp_path / "our data.xlsx").write_bytes(workbook(**SHEETS))
    assert (
        read_folder(tmp_path).digest
        == read_folder(tmp_path / "our data.xlsx").digest
        == clean.digest
    )


@pytest.mark.parametrize(
    ("names", "message"),
    [
        ((), "holds no table"),
        (("observations.csv", "observations.parquet"), "could both be the observations"),
        (("observations.csv", "flow.csv"), "flow.csv looks meant for the table 'flows'"),
    ],
)
def test_a_folder_that_leaves_doubt_is_refused(tmp_path, names, message):
    with pytest.raises(InvalidInput, match=message):
        files_in(touch(tmp_path, *names))


def test_one_file_may_have_any_name(tmp_path):
    touch(tmp_path, "cigarettes.csv", "policies.csv", "readme.txt")
    assert files_in(tmp_path)["observations"].name == "cigarettes.csv"
    assert list(files_in(tmp_path / "cigarettes.csv")) == ["observations"]
    assert list(files_in(tmp_path / "policies.csv")) == ["policies"]


def test_no_sheet_is_passed_over_in_silence(add, clean):
    day = [["date", "region", "cases"], [date(2021, 1, 15), "NA", 7]]
    book = workbook(Cases=day, policies=SHEETS["policies"], About=[["Ours"]])
    later = add(clean, workbook=book)
    assert later.last == date(2021, 1, 15)
    assert "'About'" in noted(later, "unused_sheets")[0].message
    two = workbook(Cases=day, Draft=day, policies=SHEETS["policies"])
    with pytest.raises(InvalidInput, match=r"'Cases', 'Draft'.*`sheets`"):
        add(clean, workbook=two)
    assert add(clean, {"sheets": "observations=cases"}, workbook=two).digest == later.digest


def test_a_stata_file_is_read_with_its_labels_and_months(read_alone):
    rows = pd.DataFrame({"date": pd.to_datetime(["2019-03-01", "2019-04-01"])})
    rows["region"], rows["rate"] = pd.Categorical(["Ohio"] * 2), np.float32([0.1, 0.3])
    rows.to_stata(out := BytesIO(), write_index=False, convert_dates={"date": "tm"})
    dataset = read_alone(out.getvalue())
    assert dataset.observations.rows()[0] == ("Ohio", date(2019, 3, 31), 0.1)
    with pytest.raises(InvalidInput, match="cannot be read as a Stata file"):
        read_alone(out.getvalue()[:200])


def test_all_problems_are_reported_at_once(read):
    observations = CLEAN["observations"].replace("980", "many").replace("2021-01-14,01", "soon,01")
    with pytest.raises(InvalidInput) as refusal:
        read(observations=observations, policies="State,Measure,start,end\n")
    lines = str(refusal.value).splitlines()
    expected = ["'soon' is not a date", "'many' is not a number", "State=region", "Measure=policy"]
    assert all(words in line for words, line in zip(expected, lines, strict=True))
