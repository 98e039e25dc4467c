"""Columns of running totals. Every frame here is sorted by `keys` and date."""

import polars as pl

from model.ingest.frames import same_as_before

FEW = 10
"""A first total this small is taken for that day's count, whatever follows."""
ENOUGH = 8
"""Rises or falls, to tell running totals from counts."""


def increments(totals: pl.DataFrame, column: str, keys: list[str], step_days: int) -> pl.Series:
    """The rise in each step. One that spans a gap belongs to no single step, and is missing.

    A region's first total is its first count only where the counting evidently began then.
    """
    total, day = pl.col("total"), pl.col("date").to_physical()
    rows = totals.select(*keys, "date", total=column).with_columns(
        rise=pl.when(same_as_before(keys) & (day.diff() == step_days)).then(total.diff()),
        since=(day - day.filter(total.is_not_null()).min().over(keys)) // step_days,
    )
    rise, first, soon = pl.col("rise"), pl.col("since") == 0, pl.col("since").is_between(1, 7)
    pooled = rows.filter(soon).group_by("since").agg(rise.sum())["rise"].max()
    began = total.filter(first).sum() <= 2 * pl.lit(pooled, pl.Float64)
    in_scale = total <= FEW + 5 * rise.filter(soon).max().over(keys)
    counts = first & ((total <= FEW) | (began & in_scale))
    return rows.select(pl.when(counts).then(total).otherwise(rise).alias(column)).to_series()


def looks_cumulative(rows: pl.DataFrame, column: str, keys: list[str]) -> bool:
    """Whether it nearly never falls, and then by little."""
    rises, falls = _changes(rows, column, keys)
    return len(rises) >= ENOUGH and 7 * len(falls) <= len(rises) and 10 * falls.sum() <= rises.sum()


def looks_like_counts(rows: pl.DataFrame, column: str, keys: list[str]) -> bool:
    """Whether it falls too often to be a running total with revisions."""
    rises, falls = _changes(rows, column, keys)
    return len(falls) >= ENOUGH and 2 * len(falls) > len(rises)


def _changes(rows: pl.DataFrame, column: str, keys: list[str]) -> tuple[pl.Series, pl.Series]:
    known = rows.select(*keys, column).drop_nulls()
    change = known.select(pl.col(column).diff().filter(same_as_before(keys))).to_series()
    return change.filter(change > 0), -change.filter(change < 0)
