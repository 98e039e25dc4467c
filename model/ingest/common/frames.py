"""Small things that every table's rows need."""

from typing import cast

import numpy as np
import polars as pl

from model.core.axes import Index
from model.core.grid import TimeGrid
from model.core.spans import OPEN


def same_as_before(keys: list[str]) -> pl.Expr:
    """Whether a row has the `keys` of the row above it."""
    return pl.all_horizontal(pl.col(keys) == pl.col(keys).shift()).fill_null(False)


def has_numbers(rows: pl.DataFrame) -> pl.Series:
    """Whether each row has a number in it."""
    filled = pl.any_horizontal(pl.repeat(False, pl.len()), pl.col(pl.Float64).is_not_null())
    return rows.select(filled).to_series()


def names_of(enum: pl.Series) -> list[str]:
    """All the names of an enum, also those that no row has."""
    return cast(pl.Enum, enum.dtype).categories.to_list()


def labels(rows: pl.DataFrame) -> list[str]:
    """Regions as messages name them: `CA`, or `P01/T02` in a cohort."""
    keys = [pl.col(key).cast(pl.String) for key in ("system", "region") if key in rows.columns]
    return rows.select(pl.concat_str(keys, separator="/")).to_series().to_list()


def days_of(dates: pl.Series, grid: TimeGrid) -> Index:
    """As the grid counts them. An empty date is `OPEN`."""
    days = dates.to_physical() - int(np.datetime64(grid.first).astype(np.int64))
    return days.fill_null(OPEN).to_numpy().astype(np.int64)


def dates_of(days: Index, grid: TimeGrid) -> pl.Series:
    dates = np.datetime64(grid.first) + days.astype("timedelta64[D]")
    return pl.Series("date", np.where(days >= OPEN, np.datetime64("NaT"), dates), pl.Date)


def steps_of(dates: pl.Series, grid: TimeGrid) -> Index:
    return grid.holding(days_of(dates, grid))


def first_days(dates: pl.Series, grid: TimeGrid) -> pl.Series:
    """Of the steps that hold the dates."""
    return dates_of(grid.first_day(steps_of(dates, grid)), grid)


def last_days(dates: pl.Series, grid: TimeGrid) -> pl.Series:
    return dates if grid.step == "day" else dates_of(grid.last_day(steps_of(dates, grid)), grid)
