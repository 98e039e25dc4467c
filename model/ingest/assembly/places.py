"""The regions and flows tables of a new version."""

import polars as pl

from model.core.errors import InvalidInput
from model.ingest.assembly.duplicates import distinct, revised
from model.ingest.assembly.roster import Roster
from model.ingest.dataset import PLACE
from model.ingest.reading.table import Table


def regions_table(
    roster: Roster, table: Table | None, stored: pl.DataFrame | None, observations: Table | None
) -> pl.DataFrame:
    """A row for each member. Where regions are described at all, each observed one must be."""
    keys, rows = roster.keys, stored
    if table and table.cells.height:
        rows = revised(table, stored, distinct(table, roster.place(table), keys), keys)
    elif stored is not None and not any(cells.count() for cells in stored.drop(keys)):
        rows = None
    if rows is None:
        rows = roster.members
    elif observations:
        described = Roster(rows.select(keys))
        where = table.source if table else "the stored regions, and no regions file adds it"
        described.refuse_strangers(
            observations, "region", ~described.has(observations.cells), where
        )
    standard = pl.DataFrame(schema={"name": pl.String} | dict.fromkeys(PLACE, pl.Float64))
    rows = pl.concat([roster.members.join(rows, keys, "left"), standard], how="diagonal")
    traits = sorted(set(rows.columns) - {*keys, *standard.columns})
    return rows.select(*keys, *standard.columns, *traits).sort(keys)


def flows_table(roster: Roster, table: Table | None, stored: pl.DataFrame | None) -> pl.DataFrame:
    pair = [*roster.keys[:-1], "origin", "destination"]
    if stored is None or stored.is_empty():
        stored = None
    if not table or table.cells.is_empty():
        none = roster.members.clear().rename({"region": "origin"})
        none = none.with_columns(destination="origin", weight=pl.lit(None, pl.Float64))
        return none if stored is None else stored
    keys = [*pair, "date"] if "date" in table.columns else pair
    if stored is not None and stored.columns[:-1] != keys:
        raise InvalidInput(
            f"{table.source} has {'dates' if 'date' in keys else 'no dates'}, unlike the stored "
            "flows. Send them the same way, or set the option `replace` to flows.",
            "flows",
        )
    rows = distinct(table, roster.place(table), keys).select(*keys, "weight")
    return revised(table, stored, rows, keys)
