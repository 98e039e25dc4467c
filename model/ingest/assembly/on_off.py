"""Policies given as a column each, beside the observations or in a table of their own."""

import polars as pl

from model.core.grid import TimeGrid
from model.core.names import fold
from model.ingest.assembly.span_rows import DAY, FOREVER, runs
from model.ingest.assembly.thresholds import Threshold
from model.ingest.common.frames import first_days, labels, same_as_before
from model.ingest.common.note import first_few, listing
from model.ingest.reading.table import Table


def spans_of(
    table: Table,
    rows: pl.DataFrame,
    policy: Threshold,
    keys: list[str],
    grid: TimeGrid,
    stored: pl.DataFrame | None,
) -> pl.DataFrame:
    """A cell holds until the next one that is filled in, and the last one stays in force.

    `rows` is sorted by `keys` and date. A cell dated before its region's `until` in `stored`
    revises its own day alone, since the days after it are on record.
    """
    column, cells = policy.column, table.cells[policy.column]
    table.refuse(cells < 0, column, "{} is negative. Write 0 for off, and more for on.")
    rows = rows.select(
        *keys, "date", start=first_days(rows["date"], grid), level=policy.levels(table, rows)
    )
    if stored is not None:
        rows = rows.join(stored, keys, "left", maintain_order="left")
    else:
        rows = rows.with_columns(until=pl.lit(None, pl.Date))
        if not (cells == 0).any() and not policy.bounded:
            table.refuse(
                cells.is_null(),
                column,
                "it is empty, and no cell of this policy says 0. An empty cell means unknown, so "
                "write 0 where the policy was off, or name it in the option `blank_is_zero`.",
            )
    known = _without_invented_starts(table, rows, policy.name, keys).drop_nulls("level")
    following = pl.when(same_as_before(keys).shift(-1)).then(pl.col("start").shift(-1))
    revises = (pl.col("date") < pl.col("until")).fill_null(False)
    spans = known.with_columns(
        end=pl.when(revises).then("date").otherwise((following - DAY).fill_null(FOREVER)),
    )
    unsure = (pl.col("end") > pl.col("date")) & (pl.col("level") != pl.col("level").shift(-1))
    if dates := spans.filter(unsure & following.is_not_null())["date"].sort().to_list():
        table.note(
            "uncertain_switch",
            f"{policy.name} switches during a gap after {listing([str(day) for day in dates])}. "
            "It was taken to switch on the next day that has a value.",
        )
    name = table.headers[column] if fold(table.headers[column]) == policy.name else policy.name
    return runs(spans, keys).select(*keys, pl.lit(name).alias("policy"), "start", "end", "level")


def _without_invented_starts(
    table: Table, rows: pl.DataFrame, policy: str, keys: list[str]
) -> pl.DataFrame:
    """A policy that is on in its first filled cell did not begin there: its start is unknown.

    It is held back through the empty cells, like one that began before the data. A table with a
    row for each change only is another matter, since there an empty cell says nothing new.
    """
    level, fresh = pl.col("level"), pl.col("until").is_null()
    leading = fresh & (level.is_not_null().cum_sum().over(keys) == 0)
    joined = same_as_before(keys) & (pl.col("start") - DAY == pl.col("date").shift())
    first = pl.when(leading.shift() & joined).then(level).max().over(keys)
    held = rows.with_columns(level=pl.when(leading & (first > 0)).then(first).otherwise(level))
    for where, says in (
        (leading & (first > 0), "is on in its first filled cell in {}, so its start is unknown. "
         "It was taken to be on from the first row"),
        (fresh & (level.count().over(keys) == 0), "has no filled cell in {}, and counts as off"),
    ):  # fmt: skip
        if regions := labels(rows.filter(where).select(keys).unique(maintain_order=True)):
            table.note(
                "uncertain_switch",
                f"{policy} {says.format(listing(regions))}. Fill the cells in or, if they mean "
                "off, name the column in the option `blank_is_zero`.",
                regions=first_few(regions),
                policies=(policy,),
            )
    return held
