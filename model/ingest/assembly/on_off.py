"""Policies given as a column each, beside the observations or in a table of their own."""

import polars as pl

from model.core.names import fold
from model.ingest.assembly.span_rows import DAY, FOREVER, runs
from model.ingest.dataset import Dataset
from model.ingest.frames import same_as_before
from model.ingest.note import listing
from model.ingest.options import ReadOptions
from model.ingest.reading.numbers import COUNTS
from model.ingest.reading.table import Table


def policy_columns(
    table: Table, has_spans: bool, previous: Dataset | None, options: ReadOptions
) -> list[str]:
    """The columns of the observations that are policies."""
    measures = table.cells.select(pl.col(pl.Float64))
    stored = {fold(name) for name in previous.policy_names} if previous else set()
    named = [c for c in measures.columns if c in {*stored, *(options.policy_columns or ())}]
    for column in set(named) - set(options.policy_columns or ()):
        table.refuse(
            ~measures[column].is_in([0.0, 1.0]),
            column,
            "{} is neither on nor off, but this column is stored as a policy. Correct it, or name "
            "the column in the option `policy_columns` if it holds levels.",
        )
    taken = {*COUNTS, *named, *options.cumulative, *(previous.columns if previous else ())}
    binary = [
        cells.name
        for cells in measures
        if cells.name not in taken and cells.count() and cells.is_in([0.0, 1.0]).all()
    ]
    if options.policy_columns is not None or not binary:
        return named
    option = "To choose otherwise, name the policies in the option `policy_columns`."
    if has_spans or (previous and not named):
        table.note("on_off", f"read {listing(binary)} as covariates, not policies. {option}")
        return named
    table.note(
        "on_off", f"read the on/off columns {listing(binary, shown=30)} as policies. {option}"
    )
    return named + binary


def spans_of(
    table: Table,
    rows: pl.DataFrame,
    column: str,
    keys: list[str],
    step_days: int,
    stored: pl.DataFrame | None,
) -> pl.DataFrame:
    """A cell holds until the next one that is filled in, and the last one stays in force.

    `rows` is sorted by `keys` and date. A cell dated before its region's `until` in `stored`
    revises its own day alone, since the days after it are on record.
    """
    cells = table.cells[column]
    table.refuse(cells < 0, column, "{} is negative. Write 0 for off, and more for on.")
    known = rows.select(*keys, "date", level=column).drop_nulls()
    if stored is not None:
        known = known.join(stored, keys, "left", maintain_order="left")
    else:
        known = known.with_columns(until=pl.lit(None, pl.Date))
        if not (cells == 0).any():
            table.refuse(
                cells.is_null(),
                column,
                "it is empty, and no cell of this policy says 0. An empty cell means unknown, so "
                "write 0 where the policy was off.",
            )
    start = pl.col("date") - (step_days - 1) * DAY
    following = pl.when(same_as_before(keys).shift(-1)).then(start.shift(-1))
    revises = (pl.col("date") < pl.col("until")).fill_null(False)
    spans = known.with_columns(
        start=start,
        end=pl.when(revises).then("date").otherwise((following - DAY).fill_null(FOREVER)),
    )
    unsure = (pl.col("end") > pl.col("date")) & (pl.col("level") != pl.col("level").shift(-1))
    if dates := spans.filter(unsure & following.is_not_null())["date"].sort().to_list():
        table.note(
            "uncertain_switch",
            f"{column} switches during a gap after {listing([str(day) for day in dates])}. "
            "It was taken to switch on the next day that has a value.",
        )
    name = table.headers[column] if fold(table.headers[column]) == column else column
    return runs(spans, keys).select(*keys, pl.lit(name).alias("policy"), "start", "end", "level")
