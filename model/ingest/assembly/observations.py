"""The observations table of a new version."""

import polars as pl

from model.core.errors import InvalidInput
from model.core.grid import TimeGrid
from model.ingest.assembly.duplicates import revised
from model.ingest.common.frames import has_numbers, labels
from model.ingest.common.note import LISTED, first_few, listing
from model.ingest.dataset import Dataset
from model.ingest.meaning.kinds import named_kind
from model.ingest.meaning.totals import STEPS, increments, looks_like_counts
from model.ingest.options import ReadOptions
from model.ingest.reading.table import Table


def as_reported(dataset: Dataset) -> pl.DataFrame:
    """The observations with running totals in place of their increments."""
    index = [*dataset.keys, "date"]
    counts = dataset.observations.drop(set(dataset.totals.columns) - set(index), strict=False)
    counts = counts.filter(has_numbers(counts))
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
        is_level = options.kinds.get(column, named_kind(column)) in ("stock", "rate")
        if column in stored.columns and column not in options.not_cumulative and not is_level:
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


def counts_of(
    table: Table, reported: pl.DataFrame, columns: list[str], keys: list[str], grid: TimeGrid
) -> pl.DataFrame:
    """The observations, with the running totals in `columns` turned into counts."""
    counts, index = reported.drop(columns), [*keys, "date"]
    for column in columns:
        # A running total cannot be negative, so that is a code for a missing one.
        totals = reported.filter(pl.col(column) >= 0)
        if looks_like_counts(totals, column, keys):
            raise InvalidInput(
                f"{table.source}: {column!r} is declared cumulative, but often falls. If it holds "
                f"each {grid.step}'s count, give the option `cumulative` without it.",
                "cumulative",
                column,
            )
        rises = increments(totals, column, keys, grid)
        for kind, rows, says in (
            ("missing_code", reported.filter(pl.col(column) < 0), "has a negative running total"),
            ("cumulative", rises.filter(pl.col(column).is_null()), "has no total to rise from"),
            ("spread", rises.filter(pl.col(STEPS) > 1), "shares out the rise across a gap"),
        ):
            _note_cells(table, kind, rows, column, says)
        counts = counts.join(rises.drop(STEPS), index, "full", coalesce=True).sort(index)
    counts = without_empty(counts)
    if counts.is_empty():
        raise InvalidInput(
            f"{table.source} has no numbers to work with. It needs rows with a date, a region "
            "and a count such as cases; a running total needs two dates in a row.",
            table.name,
        )
    return counts


def _note_cells(table: Table, kind: str, rows: pl.DataFrame, column: str, says: str) -> None:
    shown = rows.head(LISTED)
    places = [f"{name} on {day}" for name, day in zip(labels(shown), shown["date"], strict=True)]
    if places:
        table.note(
            kind,
            f"{column} {says}: {listing(places, rows.height)}.",
            column=column,
            regions=first_few(labels(rows)),
            dates=first_few(rows["date"].unique().sort()),
        )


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
