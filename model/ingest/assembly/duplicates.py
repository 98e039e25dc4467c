"""Rows with the same key: repeats and conflicts within a file, revisions between versions."""

import polars as pl

from model.core.words import counted
from model.ingest.common.frames import same_as_before
from model.ingest.reading.table import ROW, Table


def distinct(table: Table, rows: pl.DataFrame, keys: list[str]) -> pl.DataFrame:
    """One row for each key, sorted. An empty cell disagrees with nothing."""
    rows = rows.sort(keys)
    repeats = same_as_before(keys)
    involved = rows.select(repeats | repeats.shift(-1, fill_value=False)).to_series()
    if not involved.any():
        return rows.drop(ROW)
    repeated = rows.filter(involved).sort(ROW)
    values = [column for column in rows.columns if column not in (ROW, *keys)]
    for column in sorted(values, key=lambda column: rows.schema[column] == pl.String):
        given = repeated.select(ROW, *keys, column).drop_nulls()
        earlier = given.unique(keys, keep="first")
        clashes = given.join(earlier, keys, suffix=" earlier", maintain_order="left")
        clashes = clashes.filter(clashes[column] != clashes[f"{column} earlier"])
        for clash in clashes.head(1).iter_rows(named=True):
            first, second = (_shown(clash[name]) for name in (f"{column} earlier", column))
            raise table.error(
                [clash[f"{ROW} earlier"], clash[ROW]],
                column,
                f"both are for {', '.join(str(clash[key]) for key in keys)}, but one says {first} "
                f"and the other {second}. {_way_out(table, repeated, keys)}",
            )
    merged = repeated.group_by(keys).agg(pl.all().drop_nulls().first())
    return pl.concat([rows.filter(~involved), merged], how="diagonal").drop(ROW).sort(keys)


def _way_out(table: Table, repeated: pl.DataFrame, keys: list[str]) -> str:
    parts = repeated.group_by(keys).len()
    others = repeated.drop(ROW, *keys).select(pl.col(pl.String), pl.col(pl.Float64))
    for column in others.columns if "date" in keys else ():
        # Strata have the same few values on every date, which measurements do not.
        few = len(parts) > 1 and repeated[column].n_unique() == parts["len"].max()
        tells_apart = not repeated.select(*keys, column).is_duplicated().any()
        if tells_apart and (few or repeated.schema[column] == pl.String) and "region" in keys:
            both = f"{table.headers['region']},{table.headers[column]}"
            return (
                f"They differ in {table.headers[column]!r}. To read them as regions of their own, "
                f"give the option `region_columns`: {both}. To drop some, use `leave_out`."
            )
    return "Keep one row, or add them up if they are parts."


def _shown(value: float | str) -> str:
    return f"{value:.15g}" if isinstance(value, float) else repr(value)


def revised(
    table: Table, stored: pl.DataFrame | None, rows: pl.DataFrame, keys: list[str]
) -> pl.DataFrame:
    """`stored` with `rows` written over it. An empty cell brings no news, and erases nothing."""
    if stored is None:
        return rows
    retyped = [c for c in rows.columns if stored.schema.get(c, rows.schema[c]) != rows.schema[c]]
    rows = rows.drop(column for column in retyped if not rows[column].count())
    stored = stored.drop(column for column in retyped if column in rows.columns)
    shared = [column for column in rows.columns if column in stored.columns and column not in keys]
    both = stored.join(rows, keys, how="full", coalesce=True, suffix=" new")
    changed = sum(int((both[column] != both[f"{column} new"]).sum()) for column in shared)
    added = counted(both.height - stored.height, "row")
    table.note("appended", f"added {added} and revised {counted(changed, 'stored value')}.")
    return (
        both.with_columns(pl.coalesce(f"{column} new", column).alias(column) for column in shared)
        .drop(f"{column} new" for column in shared)
        .sort(keys)
    )
