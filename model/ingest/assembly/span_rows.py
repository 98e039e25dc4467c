"""The arithmetic of spans as rows: `keys`, then `start`, `end` and `level`."""

from datetime import date

import polars as pl

from model.ingest.common.frames import same_as_before

FOREVER = date(9999, 1, 1)
"""Stands for an empty end while spans are worked on."""

START, END, LEVEL = pl.col("start"), pl.col("end"), pl.col("level")
DAY = pl.duration(days=1)


def runs(spans: pl.DataFrame, keys: list[str]) -> pl.DataFrame:
    """Join the spans of one level that touch. Within `keys`, starts and ends must both rise."""
    continues = same_as_before([*keys, "level"]) & (END.shift() + DAY >= START)
    ends = spans.select(END.filter(~continues.shift(-1, fill_value=False))).to_series()
    return spans.filter(~continues).select(*keys, "start", ends, "level")


def merged(spans: pl.DataFrame, keys: list[str]) -> pl.DataFrame:
    """Join the spans of one level that touch or overlap."""
    reaching = spans.sort(*keys, "level", "start").with_columns(END.cum_max().over(*keys, "level"))
    return runs(reaching, keys).sort(*keys, "start")


def covering(days: pl.DataFrame, spans: pl.DataFrame, keys: list[str]) -> pl.DataFrame:
    """For each row of `days`, the `start`, `end` and `level` of the span that holds its `day`."""
    return (
        days.select(*keys, "day")
        .with_row_index()
        .sort("day")
        .join_asof(
            spans.sort("start"), left_on="day", right_on="start", by=keys, check_sortedness=False
        )
        .sort("index")
        .select(
            pl.when(pl.col("day") <= END).then(pl.col(c)).alias(c)
            for c in ("start", "end", "level")
        )
    )


def overlaid(under: pl.DataFrame, over: pl.DataFrame, keys: list[str]) -> pl.DataFrame:
    """The days of `over` at its levels and all others as in `under`, without those that are off."""
    both = pl.concat([under, over])
    turns = pl.concat([both.select(*keys, day=START), both.select(*keys, day=END + DAY)])
    turns = turns.unique().sort(*keys, "day")
    level = covering(turns, over, keys)["level"].fill_null(covering(turns, under, keys)["level"])
    pieces = turns.with_columns(level, start="day", end=pl.col("day").shift(-1) - DAY)
    return runs(pieces.filter(LEVEL > 0), keys)
