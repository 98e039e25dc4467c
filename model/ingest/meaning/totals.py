"""Columns of running totals. Every frame here is sorted by `keys` and date."""

import polars as pl

from model.core.grid import TimeGrid
from model.ingest.common.frames import dates_of, same_as_before, steps_of

STEPS = "steps covered"
"""No folded header has a space, so none can collide with this."""

FEW = 10
"""A first total this small is taken for that day's count, whatever follows."""
ENOUGH = 8
"""Rises or falls, to tell running totals from counts."""


def increments(totals: pl.DataFrame, column: str, keys: list[str], grid: TimeGrid) -> pl.DataFrame:
    """The rise in each step, and in `STEPS` how many share it evenly where it spans a gap.

    A region's first total is its first count only where the counting evidently began then.
    """
    total, step, steps = pl.col("total"), pl.col("step"), pl.col("steps")
    rows = totals.select(*keys, "date", total=column).drop_nulls()
    rows = rows.with_columns(step=steps_of(rows["date"], grid)).with_columns(
        steps=pl.when(same_as_before(keys)).then(step.diff()).otherwise(1),
        since=step - step.min().over(keys),
    )
    rows = rows.with_columns(rise=pl.when(same_as_before(keys)).then(total.diff() / steps))
    rise, first, soon = pl.col("rise"), pl.col("since") == 0, pl.col("since").is_between(1, 7)
    pooled = rows.filter(soon).group_by("since").agg(rise.sum())["rise"].max()
    began = total.filter(first).sum() <= 2 * pl.lit(pooled, pl.Float64)
    in_scale = total <= FEW + 5 * rise.filter(soon).max().over(keys)
    counts = first & ((total <= FEW) | (began & in_scale))
    rows = rows.select(
        *keys,
        pl.when(counts).then(total).otherwise(rise).alias(column),
        steps.alias(STEPS),
        pl.int_ranges(step - steps + 1, step + 1).alias("date"),
    ).explode("date")
    return rows.with_columns(dates_of(grid.last_day(rows["date"].to_numpy()), grid))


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
