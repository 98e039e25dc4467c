"""How long the observations' steps are, as their dates show."""

from datetime import date, timedelta
from typing import cast

import polars as pl

from model.core.errors import InvalidInput
from model.core.grid import WEEK, Step, TimeGrid
from model.ingest.common.frames import has_numbers, last_days, same_as_before
from model.ingest.dataset import Dataset
from model.ingest.meaning.kinds import named_kind
from model.ingest.options import ReadOptions
from model.ingest.reading.table import ROW, Table

YEAR_END = date(2000, 12, 31)
"""It ends a calendar month, quarter and year, and an ISO week."""


def grid_of(table: Table, rows: pl.DataFrame, keys: list[str], options: ReadOptions) -> TimeGrid:
    """`rows` is sorted by `keys` and date. Step 0 is any one of the steps."""
    step = table.period or _usual_step(table, rows, keys) or "day"
    dates = rows["date"]
    if step == "day" or dates.is_empty():
        return TimeGrid(step, YEAR_END)
    if step == "week":
        usual = dates.filter(dates.dt.weekday() == dates.dt.weekday().mode().min())[0]
        return TimeGrid(step, usual + _to_last_day(options))
    # Rows dated by the ends of months may be of fiscal quarters or years.
    fiscal = (dates == dates.dt.month_end()).all()
    return TimeGrid(step, dates.mode().sort()[0] if fiscal else YEAR_END)


def _to_last_day(options: ReadOptions) -> timedelta:
    return timedelta(WEEK - 1 if options.week_dated_by == "first_day" else 0)


def _usual_step(table: Table, rows: pl.DataFrame, keys: list[str]) -> Step | None:
    """Go by the usual distance between a region's rows, if any region has two."""
    gaps = rows.select(pl.col("date").to_physical().diff().filter(same_as_before(keys))).to_series()
    if gaps.is_empty():
        return None
    usual = cast(int, gaps.mode().min())
    # A size may be measured every other week, but a count would then be that of both weeks.
    counts = any(named_kind(column) == "count" for column in rows.columns)
    if usual < 4 * WEEK and not (counts and len(gaps) >= 6 and (gaps > WEEK).all()):
        return "day" if usual % WEEK else "week"
    months = usual / TimeGrid("month", YEAR_END).mean_days
    # Months differ in length, so that many equal gaps are of four weeks or of thirty days.
    if usual >= 4 * WEEK and (len(gaps) < 3 or gaps.n_unique() > 1 or usual in (31, 365, 366)):
        for step in ("year", "quarter", "month"):
            steps = usual / TimeGrid(step, YEAR_END).mean_days
            if abs(months - round(months)) < 0.2 and abs(steps - 1) < 0.2:
                return step
    if usual > 365 and rows["date"].dt.month().n_unique() == 1:
        return "year"
    raise InvalidInput(
        f"{table.source}: a region's rows are mostly {usual} days apart. Give a row a day, week, "
        "month, quarter or year; if they are, check that day and month are the right way round.",
        table.name,
    )


def dated_by_last_day(table: Table, grid: TimeGrid, keys: list[str]) -> pl.Series:
    """The last day of each row's step. Dates that do not fit the steps are refused."""
    dates, filled = table.cells["date"], has_numbers(table.cells)
    last = last_days(dates, grid)
    if grid.by_month:
        crowded = table.cells.filter(filled).select(ROW, *keys, "date", last=last.filter(filled))
        several = crowded.filter(pl.col("date").n_unique().over(*keys, "last") > 1)[ROW]
        astray = (dates == dates.dt.month_end()) & (dates != last)
        table.refuse(
            filled & (astray | table.cells[ROW].is_in(several.implode())),
            "date",
            f"the data has a row a {grid.step}, but {{}} does not fit in with the others. Give "
            f"each {grid.step} one row, dated as the rest are.",
        )
    return last


def require_one_weekday(table: Table, grid: TimeGrid, options: ReadOptions) -> None:
    usual = grid.first - _to_last_day(options)
    table.refuse(
        has_numbers(table.cells) & (table.cells["date"].dt.weekday() != usual.isoweekday()),
        "date",
        f"the data is weekly and dated on {usual:%A}s, but {{}} is not one. "
        "Date every week by the same weekday.",
    )


def require_same_step(table: Table, rows: pl.DataFrame, earlier: Dataset) -> None:
    later = rows.filter(pl.col("date") > earlier.last)
    step = table.period or _usual_step(table, later, earlier.keys) or earlier.step
    if step != earlier.step and (table.period or earlier.step != "week" or step != "day"):
        raise InvalidInput(
            f"{table.source} has a row a {step}, but the dataset has a row a {earlier.step}. Send "
            f"rows by the {earlier.step}, or all of the data with the option `replace`.",
            table.name,
        )


def of_policies(table: Table, observed: TimeGrid, options: ReadOptions) -> TimeGrid:
    """The steps of a table of on/off columns. Its rows are days, unless dated as steps are."""
    dates = table.cells["date"]
    if dates.is_empty() or (observed.step == "day" and not table.period):
        return observed
    if observed.step == "week" and dates.dt.weekday().n_unique() == 1 and not table.period:
        return TimeGrid("week", dates[0] + _to_last_day(options))
    if table.period:
        return grid_of(table, table.cells, [], options)
    return observed if (dates == last_days(dates, observed)).all() else TimeGrid("day", YEAR_END)
