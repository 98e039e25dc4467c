"""An answer's table, and tables as files."""

from io import BytesIO
from typing import Literal

import numpy as np
import polars as pl
import polars.selectors as cs
from xlsxwriter import Workbook

from model.errors import TooLarge
from model.scenarios.notes import observed
from model.scenarios.resolve import Resolved
from model.scenarios.totals import interval_columns
from model.scenarios.trajectories import IN_CELLS, Trajectories

Format = Literal["csv", "parquet", "json", "xlsx"]

MEDIA_TYPES: dict[Format, str] = {
    "csv": "text/csv; charset=utf-8",
    "parquet": "application/vnd.apache.parquet",
    "json": "application/json",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}

_SHEET_ROWS = 2**20 - 1


def table(resolved: Resolved, trajectories: Trajectories) -> pl.DataFrame:
    """A row per region, date and outcome. The numbers of a missing day are empty."""
    record = resolved.record
    known = observed(resolved)
    cells = trajectories.cells.copy()
    cells[:, :, :, : known.shape[1]][:, :, np.isnan(known)] = np.nan
    columns = interval_columns(IN_CELLS)
    numbers = cells.transpose(0, 1, 4, 3, 2).reshape(len(columns), -1)
    keys = every_combination(
        pl.Series("region", record.regions.names),
        pl.Series("date", [record.date_of(step) for step in resolved.window.steps]),
        pl.Series("outcome", record.outcomes),
    )
    return keys.hstack(pl.DataFrame(dict(zip(columns, numbers, strict=True)), nan_to_null=True))


def every_combination(*axes: pl.Series) -> pl.DataFrame:
    """In the order of a flattened array: the last axis varies fastest."""
    places = np.indices([len(axis) for axis in axes]).reshape(len(axes), -1)
    return pl.DataFrame([axis.gather(place) for axis, place in zip(axes, places, strict=True)])


def spreadsheet_safe(frame: pl.DataFrame) -> pl.DataFrame:
    """With an apostrophe before text that a spreadsheet would run as a formula."""
    return frame.with_columns(cs.string().str.replace(r"^[=+\-@\t\r]", "'$0"))


def encode(frame: pl.DataFrame, format: Format) -> bytes:
    file = BytesIO()
    match format:
        case "csv":
            spreadsheet_safe(frame).write_csv(file)
        case "parquet":
            frame.write_parquet(file)
        case "json":
            frame.write_json(file)
        case "xlsx":
            _write_workbook(frame, file)
    return file.getvalue()


def _write_workbook(frame: pl.DataFrame, file: BytesIO) -> None:
    if len(frame) > _SHEET_ROWS:
        raise TooLarge(
            f"A sheet holds {_SHEET_ROWS:,} rows, and this table has {len(frame):,}. "
            "Use `csv` or `parquet`.",
            "format",
            "xlsx",
        )
    options = {"constant_memory": True, "default_date_format": "yyyy-mm-dd"}
    with Workbook(file, options) as workbook:
        sheet = workbook.add_worksheet()
        # Left to itself, the writer turns some text into formulas and links.
        sheet.add_write_handler(str, lambda sheet, *cell: sheet.write_string(*cell))
        sheet.freeze_panes(1, 0)
        sheet.set_column(0, frame.width - 1, 15)
        sheet.write_row(0, 0, frame.columns, workbook.add_format({"bold": True}))
        for number, row in enumerate(frame.iter_rows(), start=1):
            sheet.write_row(number, 0, row)
