"""An answer's table, and tables as files."""

from collections.abc import Sequence
from io import BytesIO
from typing import Literal

import numpy as np
import polars as pl
import polars.selectors as cs

from model.reports.tables.workbook import workbook
from model.reports.words.notes import observed
from model.scenarios.answer import Answer
from model.scenarios.resolve import Resolved
from model.scenarios.trajectories import IN_CELLS, Trajectories

Format = Literal["csv", "parquet", "json", "xlsx"]

MEDIA_TYPES: dict[Format, str] = {
    "csv": "text/csv; charset=utf-8",
    "parquet": "application/vnd.apache.parquet",
    "json": "application/json",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}


def interval_columns(quantities: Sequence[str]) -> list[str]:
    return [name + bound for name in quantities for bound in ("", "_lower", "_upper")]


def table(
    resolved: Resolved,
    trajectories: Trajectories,
    regions: Sequence[str] | None = None,
    answer_id: str | None = None,
) -> pl.DataFrame:
    """A row per region, date and outcome. Of a missing day, only the means are given."""
    record = resolved.record
    chosen = record.regions.some(regions, "region")
    cells = trajectories.cells.take(chosen, axis=-1)
    known, estimated = observed(resolved)[..., chosen], np.zeros(cells.shape[2:], bool)
    estimated[:, : known.shape[1]] = np.isnan(known)
    cells[:, :, estimated] = np.nan
    stored = trajectories.means
    means = np.full_like(cells[:, 0], np.nan) if stored is None else stored[..., chosen]
    columns = [*interval_columns(IN_CELLS), *(f"{name}_mean" for name in IN_CELLS)]
    numbers = [*cells.reshape(-1, *estimated.shape), *means]
    keys = every_combination(
        pl.Series("region", record.regions.of(chosen)),
        pl.Series("date", resolved.dates),
        pl.Series("outcome", record.outcomes),
    )
    flat = {name: values.T.ravel() for name, values in zip(columns, numbers, strict=True)}
    return keys.hstack(pl.DataFrame(flat, nan_to_null=True)).with_columns(
        forecast=pl.col("date") > resolved.as_of,
        estimated=pl.Series(estimated.T.ravel()),
        model=pl.lit(resolved.scenario.model),
        answer=pl.lit(answer_id, pl.String),
    )


def every_combination(*axes: pl.Series) -> pl.DataFrame:
    """In the order of a flattened array: the last axis varies fastest."""
    places = np.indices([len(axis) for axis in axes]).reshape(len(axes), -1)
    return pl.DataFrame([axis.gather(place) for axis, place in zip(axes, places, strict=True)])


def spreadsheet_safe(frame: pl.DataFrame) -> pl.DataFrame:
    """With an apostrophe before text that a spreadsheet would run as a formula."""
    return frame.with_columns(cs.string().str.replace(r"^[=+\-@\t\r]", "'$0"))


def encode(frame: pl.DataFrame, format: Format, answer: Answer | None = None) -> bytes:
    """A workbook also tells of the `answer` that the table belongs to."""
    file = BytesIO()
    match format:
        case "csv":
            spreadsheet_safe(frame).write_csv(file)
        case "parquet":
            frame.write_parquet(file)
        case "json":
            frame.write_json(file)
        case "xlsx":
            return workbook(frame, answer)
    return file.getvalue()
