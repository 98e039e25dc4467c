"""Rows that a report puts around its data: totals, and footnotes."""

from dataclasses import replace

import polars as pl

from model.ingest.common.note import listing
from model.ingest.reading.table import ROW, Table

TOTAL = r"(?i:(grand )?totals?|totale|totaal|gesamt|insgesamt|summe)"


def without_margins(table: Table) -> Table:
    if len(table.columns) < 2:
        return table
    rows = sorted({*_totals(table), *_footnotes(table)})
    if not rows:
        return table
    table.note("unused_rows", f"left out totals or footnotes, in row {listing([*map(str, rows)])}.")
    return replace(table, cells=table.cells.filter(~pl.col(ROW).is_in(rows)))


def _totals(table: Table) -> pl.Series:
    """Rows that say so in place of a date or, where there are none, at the foot of a list."""
    cells = table.cells
    if {"date", "region"} <= set(table.columns):
        label = pl.coalesce(pl.col("date", "region").cast(pl.String))
        return cells.filter(label.str.contains(rf"\b{TOTAL}\b"))[ROW]
    if {"region", "start"} <= set(table.columns):
        # A span has a day to start on. A totals row has none there, or a sum of the days.
        label = pl.col(table.columns[0]).cast(pl.String).str.contains(f"^{TOTAL}$")
        unnamed = pl.any_horizontal(
            pl.selectors.by_name("region", "policy", require_all=False).is_null()
        )
        counted = (
            pl.col("policy" if "policy" in table.columns else "start")
            .cast(pl.String)
            .str.contains(r"^\d+$")
        )
        return cells.filter(label & (unnamed | counted | pl.col("start").is_null()))[ROW]
    # A dataset of one or two regions may well call one of them Total.
    foot = cells[3:].tail(1) if table.name in ("regions", "flows") else cells.clear()
    return foot.filter(pl.col(table.columns[0]).cast(pl.String).str.contains(f"^{TOTAL}$"))[ROW]


def _footnotes(table: Table) -> pl.Series:
    """Lone cells of several words below the last row of data. Among regions, that is a region."""
    if table.name == "regions":
        return table.cells[ROW].clear()
    filled = pl.sum_horizontal(pl.exclude(ROW).is_not_null())
    below = table.cells.filter(pl.col(ROW) > pl.col(ROW).filter(filled > 1).max())
    text = pl.coalesce(pl.exclude(ROW).cast(pl.String))
    return below.filter(text.str.contains(r"\p{L}.* | \p{L}"))[ROW]
