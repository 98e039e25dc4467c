"""Whether observations are daily or weekly, as their dates show."""

from datetime import date
from typing import cast

import polars as pl

from model.core.errors import InvalidInput
from model.ingest import limits
from model.ingest.dataset import Dataset, Step
from model.ingest.frames import has_numbers, same_as_before
from model.ingest.people import PEOPLE
from model.ingest.reading.table import Table

LONGEST_SILENCE = 366
"""Days with no observation at all, past which a date is taken for a slip of the pen."""


def step_of(table: Table, rows: pl.DataFrame, keys: list[str]) -> Step:
    """Go by the usual distance between a region's rows. `rows` is sorted by `keys` and date."""
    gaps = rows.select(pl.col("date").to_physical().diff().filter(same_as_before(keys))).to_series()
    usual = cast(int, gaps.mode().min() or 1)
    # A size may be measured every other week, but a count would then be that of both weeks.
    counts_span_weeks = set(PEOPLE) & set(rows.columns) and len(gaps) >= 6 and (gaps > 7).all()
    if usual >= 28 or counts_span_weeks:
        raise InvalidInput(
            f"{table.source}: a region's rows are mostly {usual} days apart. Give a row a day or "
            "a row a week; if they are, check that day and month are the right way round.",
            table.name,
        )
    return "day" if usual % 7 else "week"


def require_one_weekday(table: Table, stored: date | None) -> None:
    weekday, filled = table.cells["date"].dt.weekday(), has_numbers(table.cells)
    usual = stored.isoweekday() if stored else cast(int, weekday.filter(filled).mode().min() or 1)
    table.refuse(
        filled & (weekday != usual),
        "date",
        f"the data is weekly and dated on {date.fromordinal(usual):%A}s, but {{}} is not one. "
        "Date every week by the same weekday.",
    )


def require_same_step(table: Table, rows: pl.DataFrame, earlier: Dataset) -> None:
    later = rows.filter(pl.col("date") > earlier.last)
    if earlier.step == "day" and step_of(table, later, earlier.keys) == "week":
        raise InvalidInput(
            f"{table.source} has a row a week, but the dataset has a row a day. Send daily rows, "
            "or all of the data by week with the option `replace`.",
            table.name,
        )


def require_one_period(table: Table, earlier: Dataset | None) -> None:
    """Refuse a period past the limit, or one that a stray date stretches."""
    dates = table.cells["date"]
    stored = earlier.observations["date"] if earlier else dates.clear()
    days = pl.concat([dates, stored]).unique().sort()
    if len(days) < 2:
        return
    what = f"{table.source} runs from {days[0]} to {days[-1]}, {{}} days"
    limits.require((days[-1] - days[0]).days + 1, limits.MAX_DAYS, what, table.name)
    period = (days.to_physical().diff() > LONGEST_SILENCE).fill_null(False).cum_sum()
    anchor = stored[0] if len(stored) else dates.sort()[len(dates) // 2]
    main = days.filter(period == period[days.search_sorted(anchor)])
    table.refuse(
        ~dates.is_between(main[0], main[-1]),
        "date",
        f"{{}} is over a year away from the rest, which run from {main[0]} to {main[-1]}. "
        "Correct its year, or remove the row.",
    )
