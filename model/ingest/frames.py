"""Small things that every table's rows need."""

from typing import cast

import polars as pl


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
