"""An answer's table, and tables as files."""

from collections.abc import Sequence
from io import BytesIO
from typing import Literal

import numpy as np
import polars as pl
import polars.selectors as cs
from rustpy_xlsxwriter import write_worksheet

from model.core.errors import TooLarge
from model.reports.notes import observed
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


def table(
    resolved: Resolved, trajectories: Trajectories, regions: Sequence[str] | None = None
) -> pl.DataFrame:
    """A row per region, date and outcome. The numbers of a missing day are empty."""
    record = resolved.record
    chosen = record.regions.some(regions, "region")
    known = observed(resolved)[..., chosen]
    cells = trajectories.cells.take(chosen, axis=-1)
    cells[:, :, :, : known.shape[1]][:, :, np.isnan(known)] = np.nan
    columns = interval_columns(IN_CELLS)
    numbers = cells.transpose(0, 1, 4, 3, 2).reshape(len(columns), -1)
    keys = every_combination(
        pl.Series("region", record.regions.of(chosen)),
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
    # Slow to import, and only this format needs it.
    from pyarrow import RecordBatchReader

    # The writer holds the GIL while it reads rows. A generator lets other threads in between.
    rows = frame.to_arrow()
    batches = RecordBatchReader.from_batches(rows.schema, (part for part in rows.to_batches(200)))
    write_worksheet(batches, file, freeze_row=1, bold_headers=True, column_width=15)
