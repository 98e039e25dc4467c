import gzip
from datetime import date, timedelta
from io import BytesIO

import polars as pl
import pytest
import xlsxwriter

from model.core.errors import TooLarge
from model.ingest.common import limits
from tests.model.ingest.samples import NO_SPANS, series, text_of, workbook

HEADER = ("date", "region", "cases")
LONG = "x" * 30_000


def parquet(texts):
    pl.DataFrame({"region": texts}).write_parquet(out := BytesIO())
    return out.getvalue()


@pytest.mark.parametrize(
    "pack",
    [
        lambda: LONG * 40,
        lambda: gzip.compress(LONG.encode() * 40),
        lambda: workbook(observations=[[f"{i}{LONG}"] for i in range(40)]),
        lambda: workbook(observations=[[LONG]] * 40),
        lambda: parquet([f"{i}{LONG}" for i in range(40)]),
        lambda: parquet([LONG] * 40),
    ],
    ids=["plain", "gzip", "xlsx", "xlsx shared text", "Parquet", "Parquet dictionary"],
)
def test_the_limit_on_bytes_counts_them_unpacked(read_alone, monkeypatch, pack):
    monkeypatch.setattr(limits, "MAX_BYTES", 2**20)
    with pytest.raises(TooLarge, match="over the limit of 1 MiB"):
        read_alone(pack())


def test_a_stray_cell_far_down_a_sheet_is_refused_before_the_sheet_is_read(read_alone):
    with xlsxwriter.Workbook(out := BytesIO()) as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "date")
        sheet.write("AD1000000", "x")
    with pytest.raises(TooLarge, match="spans 30,000,000 cells"):
        read_alone(out.getvalue())


def sparse(regions):
    """A few rows over twenty years, with no gap long enough to look like a slip."""
    days = [date(2000, 1, 1) + timedelta(360 * year + day) for year in range(21) for day in (0, 1)]
    return text_of(
        [HEADER, *((d, "R0", 1) for d in days), *((days[0], f"R{i}", 1) for i in range(regions))]
    )


@pytest.mark.parametrize(
    ("tables", "message"),
    [
        ({"observations": series([1, 2]) + "2121-01-01,A,1\n"}, "36,525 days"),
        ({"observations": ",".join([*HEADER, *map(str, range(300))])}, "303 columns"),
        (
            {"policies": NO_SPANS + text_of(("A", i, "2021-01-01") for i in range(201))},
            "201 policies",
        ),
        ({"observations": sparse(7000)}, "panel of 7,000 regions"),
        (
            {
                "observations": sparse(100),
                "policies": NO_SPANS + text_of(("R0", i, "2001-01-01") for i in range(99)),
            },
            "99 policies in 100 regions",
        ),
        (
            {
                "observations": sparse(100),
                "flows": "date,origin,destination,weight\n"
                + text_of(("2000-01-01", f"R{i // 100}", f"R{i % 100}", 1) for i in range(9000)),
            },
            "flows between 9,000 pairs",
        ),
    ],
)
def test_a_small_file_cannot_ask_for_a_huge_panel(read_alone, tables, message):
    with pytest.raises(TooLarge, match=message):
        read_alone(**{"observations": series([1, 2])} | tables)


def test_the_limit_on_regions_counts_those_of_every_system(read_alone, monkeypatch):
    monkeypatch.setattr(limits, "MAX_REGIONS", 8)
    rows = [("system", *HEADER), *((i // 3, "2021-01-01", i % 3, 5) for i in range(9))]
    with pytest.raises(TooLarge, match="has 9 regions"):
        read_alone(text_of(rows))
