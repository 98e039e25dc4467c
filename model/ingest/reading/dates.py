"""Dates as people write them. Day and month are never told apart by guessing."""

from collections.abc import Sequence
from datetime import date
from typing import cast

import polars as pl

from model.core.grid import Step
from model.ingest.options import ReadOptions
from model.ingest.reading.numbers import MISSING
from model.ingest.reading.periods import period_of
from model.ingest.reading.table import ROW, Table

EARLIEST, LATEST = date(1800, 1, 1), date(2200, 1, 1)

_TIME = r"(?i)[T ,]+\d{1,2}:\d\d(:\d\d([.,]\d+)?)? ?([AP]M)? ?(Z|UTC|[+-]\d\d(:?\d\d)?)?$"
_WEEKDAY = r"(?i)^(mon|tue|wed|thu|fri|sat|sun)[a-z]*[., ]+"
_WEEK_NUMBER = r"(?i)^(\d{4}[-/ ]?k?w? ?[0-5]\d|(k?w|week) ?\d\d?\b.*)$"
_PERIOD = r"^(\d{4} ?[a-z]{0,9} ?\d{0,2}|[a-z]{0,9} ?\d{0,2} \d{4})$"
_NO_END = (*MISSING, "ongoing", "present", "current", "open")
_EXCEL_EPOCH = date(1899, 12, 30)
_PLAIN_FORMATS = {
    r"^\d{4} \d\d? \d\d?$": "%Y %m %d",
    r"^\d{8}$": "%Y%m%d",
    r"^\d\d? ?[a-z]+ ?\d{4}$": "%d %B %Y",
    r"^\d\d? ?[a-z]+ ?\d\d$": "%d %B %y",
    r"^[a-z]+ \d\d? \d{4}$": "%B %d %Y",
}
_ORDERS = {"day_first": "%d %m", "month_first": "%m %d"}
_UTC_STAMP = r"(?i)^(\d{4})[-/](\d\d)[-/](\d\d)[T ](\d\d:\d\d)[:.\d]* ?(?:Z|UTC|\+00(?::?00)?)$"


def are_dates(texts: Sequence[str], options: ReadOptions) -> list[bool]:
    readings = _readings(pl.Series(texts, dtype=pl.String), options, "date")
    return readings.select(pl.coalesce(*_ORDERS).is_not_null()).to_series().to_list()


def period_named(table: Table, options: ReadOptions) -> Step | None:
    """The step that the `date` column spells out, as `2019-03` does a month."""
    written = table.cells["date"].cast(pl.String)
    readings = _readings(written.unique().drop_nulls(), options, "date")
    steps = readings["period"].fill_null("day")
    usual = steps.mode().min() or "day"
    table.refuse(
        written.is_in(readings["written"].filter(steps != usual).implode()),
        "date",
        f"{{}} is not a {usual!s}, as the other dates are. Correct it, or remove the row.",
    )
    return None if usual == "day" else cast(Step | None, usual)


def read_dates(table: Table, columns: Sequence[str], options: ReadOptions) -> list[pl.Series]:
    """One order of day and month holds for all `columns`. Only an `end` may be empty.

    A year, quarter, month or week is its first day as a `start`, and otherwise its last.
    """
    cells = [_local(table, table.cells[column].cast(pl.String), options) for column in columns]
    texts = pl.concat([each.unique() for each in cells]).drop_nulls().unique()
    readings = _readings(texts, options, columns[0])
    order = _order(table, cells, readings, options)
    parsed = []
    for written in cells:
        column = written.name
        by_first_day = options.week_dated_by == "first_day" and column == "date"
        starts = pl.lit(column == "start") | (pl.col("period").eq_missing("week") & by_first_day)
        meant = readings.select(pl.coalesce(pl.when(starts).then("first"), order)).to_series()
        dates = written.replace_strict(
            readings["written"], meant, default=None, return_dtype=pl.Date
        )
        faulty = ~dates.is_between(EARLIEST, LATEST).fill_null(False)
        if column == "end":
            # Databases write 9999-12-31 for a span with no end.
            is_open = written.str.to_lowercase().is_in(_NO_END) | (dates.dt.year() == 9999)
            is_open = written.is_null() | is_open.fill_null(False)
            dates, faulty = dates.set(is_open, None), faulty & ~is_open
        else:
            table.refuse(
                written.is_null(), column, "the date is empty. Fill it in, or remove the row."
            )
        if faulty.any():
            table.refuse(
                faulty & written.str.contains(_WEEK_NUMBER),
                column,
                "{} is no month, and no week as they were numbered. Write a week as 2021-W03, "
                "or say how weeks are numbered with the option `week_numbers`.",
            )
        fix = "leave it empty if it is still in force" if column == "end" else "remove the row"
        table.refuse(faulty, column, f"{{}} is not a date. Write it as 2021-01-31, or {fix}.")
        parsed.append(dates.alias(column))
    return parsed


def _local(table: Table, written: pl.Series, options: ReadOptions) -> pl.Series:
    """UTC stamps as days in the option's zone. Midnight east of Greenwich is a UTC evening."""
    texts = written.unique().drop_nulls()
    texts = texts.filter(texts.str.contains(_UTC_STAMP))
    times = texts.str.replace(_UTC_STAMP, "$1-$2-$3 $4").str.to_datetime(
        "%Y-%m-%d %H:%M", time_zone="UTC", strict=False
    )
    if options.time_zone:
        days = times.dt.convert_time_zone(options.time_zone).dt.date().cast(pl.String)
        return written.replace(texts, days.fill_null(texts))
    # Summer time gives a place's midnight a second hour.
    if 0 < times.dt.time().n_unique() <= 2 and (times.dt.hour() >= 12).all():
        table.note(
            "time_zone",
            f"{texts.min()!r} and its like were read as the days written. If they are midnights "
            "east of Greenwich, each is a day early: set the option `time_zone`.",
        )
    return written


def _readings(written: pl.Series, options: ReadOptions, column: str) -> pl.DataFrame:
    """What each text means if days come first, and if months do; and any period that it names."""
    day = pl.col("written").str.normalize("NFKC").str.replace(_TIME, "").str.replace(_WEEKDAY, "")
    text = day.str.to_lowercase().str.replace_all(r"[-/., 年月日]+", " ").str.strip_chars()

    def shaped(pattern: str, form: str) -> pl.Expr:
        return pl.when(text.str.contains(pattern)).then(text).str.to_date(form, strict=False)

    serial = day.str.extract(r"^([2-7]\d{4})(\.\d+)?$").cast(pl.Int32)
    plain = [shaped(pattern, form) for pattern, form in _PLAIN_FORMATS.items()]
    plain.append(pl.lit(_EXCEL_EPOCH) + pl.duration(days=serial))
    rows = pl.DataFrame({"written": written}).with_columns(text=text)
    bare_weeks = bool(options.week_numbers) and column == "date"
    short = rows["text"].filter(rows["text"].str.contains(_PERIOD)).unique()
    periods = {each: period_of(each, options.week_numbers, bare_weeks) for each in short}
    named = pl.DataFrame(
        [(each, *period) for each, period in periods.items() if period],
        {"text": pl.String, "period": pl.String, "first": pl.Date, "last": pl.Date},
        orient="row",
    )
    return rows.join(named, "text", "left", maintain_order="left").with_columns(
        pl.coalesce(
            "last",
            *plain,
            shaped(r"^\d\d? \d\d? \d{4}$", f"{form} %Y"),
            shaped(r"^\d\d? \d\d? \d\d$", f"{form} %y"),
        ).alias(order)
        for order, form in _ORDERS.items()
    )


def _order(
    table: Table, cells: list[pl.Series], readings: pl.DataFrame, options: ReadOptions
) -> str:
    def first_of(condition: pl.Expr) -> tuple[int, str, str] | None:
        texts = readings.filter(condition)["written"]
        for written in cells if len(texts) else ():
            for at in written.is_in(texts.implode()).arg_true()[:1]:
                return table.cells[ROW][at], written.name, written[at]
        return None

    day, month = pl.col("day_first"), pl.col("month_first")
    by_day = first_of(day.is_not_null() & month.is_null())
    by_month = first_of(month.is_not_null() & day.is_null())
    if by_day and by_month:
        raise table.error(
            [by_day[0], by_month[0]],
            by_day[1],
            f"{by_day[2]!r} has the day first, but {by_month[2]!r} has the month first. "
            "Write every date one way, best as 2021-01-31.",
        )
    if by_day or by_month:
        return "day_first" if by_day else "month_first"
    if unsettled := not options.date_order and first_of(day != month):
        row, column, written = unsettled
        either = readings.filter(written=written).select(*_ORDERS).row(0)
        raise table.error(
            [row],
            column,
            f"{written!r} could be {either[0]:%d %B %Y} or {either[1]:%d %B %Y}. Set the option "
            "`date_order` to day_first or month_first, or write dates as 2021-01-31.",
        )
    return options.date_order or "day_first"
