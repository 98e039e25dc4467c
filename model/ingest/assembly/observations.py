"""The observations table of a new version."""

import polars as pl

from model.core.errors import InvalidInput
from model.core.names import lookalikes
from model.ingest.assembly.duplicates import revised
from model.ingest.dataset import Dataset
from model.ingest.frames import has_numbers, labels, names_of
from model.ingest.note import first_few, listing
from model.ingest.options import ReadOptions
from model.ingest.reading.table import Table
from model.ingest.totals import increments, looks_like_counts


def as_reported(dataset: Dataset) -> pl.DataFrame:
    """The observations with running totals in place of their increments."""
    index = [*dataset.keys, "date"]
    counts = dataset.observations.drop(set(dataset.totals.columns) - set(index), strict=False)
    return counts.join(dataset.totals, index, "full", coalesce=True).sort(index)


def without_empty(rows: pl.DataFrame) -> pl.DataFrame:
    """An empty row or column says no more than an absent one. Numbers are put in name order."""
    filled = sorted(cells.name for cells in rows.select(pl.col(pl.Float64)) if cells.count())
    rows = rows.select(pl.exclude(pl.Float64), pl.selectors.by_name(filled))
    return rows.filter(has_numbers(rows))


def appended(
    table: Table, stored: pl.DataFrame, rows: pl.DataFrame, keys: list[str], options: ReadOptions
) -> pl.DataFrame:
    columns = rows.select(pl.col(pl.Float64)).columns
    for column in columns:
        if column in stored.columns and column not in options.not_cumulative:
            _require_same_kind(table, stored, rows, column, keys, column in options.cumulative)
    new = [column for column in columns if column not in stored.columns]
    absent = [
        column for column in stored.select(pl.col(pl.Float64)).columns if column not in columns
    ]
    if (
        new
        and len(new) == len(columns)
        and absent
        and rows.join(stored, [*keys, "date"], "semi").is_empty()
    ):
        table.require(absent)
    if joined := labels(
        rows.select(keys)
        .unique(maintain_order=True)
        .join(stored, keys, "anti", maintain_order="left")
    ):
        table.note("new_regions", f"new regions: {listing(joined)}.", regions=first_few(joined))
    if new:
        table.note("new_columns", f"new columns: {listing(new)}.")
    return revised(table, stored, rows, [*keys, "date"])


def refuse_lookalikes(table: Table, reported: pl.DataFrame) -> None:
    """`Sao Tome` and `São Tomé`, never on one date, are one region's series cut in two."""
    groups = lookalikes(names_of(reported["region"]))
    if not groups:
        return
    group = {name: number for number, names in enumerate(groups) for name in names}
    rows = reported.select("region", "date").unique()
    rows = rows.with_columns(
        group=rows["region"].cast(pl.String).replace_strict(group, default=None)
    )
    apart = (
        rows.drop_nulls()
        .group_by("group")
        .agg(pl.col("region").unique().sort(), cut=pl.col("date").is_unique().all())
    )
    for names in apart.filter("cut", pl.col("region").list.len() > 1).sort("group")["region"]:
        raise InvalidInput(
            f"{table.source}: {names[0]!r} and {names[1]!r} look like one region written in two "
            "ways. Write it one way or, if they are two, give them names that differ more.",
            table.name,
            names[1],
        )


def counts_of(
    table: Table, reported: pl.DataFrame, columns: list[str], keys: list[str], step_days: int
) -> pl.DataFrame:
    """The observations, with the running totals in `columns` turned into counts."""
    counts = reported.with_columns(increments(reported, c, keys, step_days) for c in columns)
    for column in columns:
        if looks_like_counts(reported, column, keys):
            raise InvalidInput(
                f"{table.source}: {column!r} is declared cumulative, but often falls. If it holds "
                "each day's or week's count, give the option `cumulative` without it.",
                "cumulative",
                column,
            )
        lost = reported.filter(reported[column].is_not_null() & counts[column].is_null())
        places = [f"{r} on {day}" for r, day in zip(labels(lost), lost["date"], strict=True)]
        if places:
            table.note(
                "cumulative",
                f"{column} is missing where its running total has none before it to rise from: "
                f"{listing(places)}.",
                column=column,
                regions=first_few(labels(lost)),
                dates=first_few(lost["date"].sort()),
            )
    counts = without_empty(counts)
    if counts.is_empty():
        raise InvalidInput(
            f"{table.source} has no numbers to work with. It needs rows with a date, a region "
            "and a count such as cases; a running total needs two dates in a row.",
            table.name,
        )
    return counts


def _require_same_kind(
    table: Table,
    stored: pl.DataFrame,
    rows: pl.DataFrame,
    column: str,
    keys: list[str],
    cumulative: bool,
) -> None:
    """Refuse running totals that follow on from counts, and counts that follow on from totals."""
    before = stored.select(*keys, "date", value=column).drop_nulls()
    value = pl.col("value")
    summary = before.group_by(keys).agg(
        until=pl.col("date").max(), last=value.last(), total=value.sum(), most=value.abs().max()
    )
    after = rows.select(*keys, "date", value=column).drop_nulls().join(summary, keys)
    seam = after.filter(pl.col("date") > pl.col("until")).sort("date").unique(keys, keep="first")
    first, last, total, most = seam.select("value", "last", "total", "most").sum().row(0)
    if cumulative and first < last / 2:
        cause = "is stored as running totals, but the new values are far below the last ones"
        way_out = ""
    elif not cumulative and total > 5 * most and 0.9 * total < first < 2 * total:
        cause = "is stored as counts, but the new values look like running totals"
        way_out = ", or name it in the option `not_cumulative` if they are counts"
    else:
        return
    raise InvalidInput(
        f"{table.source}: {table.headers[column]!r} {cause}. Send it as it was sent before"
        f"{way_out}.",
        table.name,
        column,
    )
