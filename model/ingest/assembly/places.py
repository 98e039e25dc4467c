"""The regions and flows tables of a new version."""

from collections.abc import Mapping
from dataclasses import replace

import polars as pl

from model.core.errors import InvalidInput
from model.core.names import fold
from model.ingest.assembly.duplicates import distinct, revised
from model.ingest.assembly.roster import Roster
from model.ingest.common import limits
from model.ingest.common.note import listing
from model.ingest.dataset import PLACE, Dataset
from model.ingest.options import ReadOptions
from model.ingest.reading.reshape import region_parts
from model.ingest.reading.rows import require_real_places
from model.ingest.reading.table import Table

_MEMBER = "one member"


def regions_table(
    roster: Roster,
    table: Table | None,
    stored: pl.DataFrame | None,
    observations: Table | None,
    fixed: pl.DataFrame | None,
) -> pl.DataFrame:
    """A row for each member. Where regions are described at all, each observed one must be.

    `fixed` is what the observations say of each region, and fills what no table does.
    """
    keys, rows = roster.keys, stored
    if table and table.cells.height:
        rows = revised(table, stored, distinct(table, roster.place(table), keys), keys)
    elif stored is not None and not any(cells.count() for cells in stored.drop(keys)):
        rows = None
    if rows is None:
        rows = roster.members
    elif observations and (table or fixed is None or not _says_as_much(fixed, rows)):
        described = Roster(rows.select(keys))
        where = table.source if table else "the stored regions, and no regions file adds it"
        described.refuse_strangers(
            observations, "region", ~described.has(observations.cells), where
        )
    standard = pl.DataFrame(schema={"name": pl.String} | dict.fromkeys(PLACE, pl.Float64))
    rows = pl.concat([roster.members.join(rows, keys, "left"), standard], how="diagonal")
    if fixed is not None:
        said = roster.members.join(fixed, keys, "left", maintain_order="left").drop(keys)
        rows = rows.sort(keys).with_columns(
            rows.sort(keys)[cells.name].fill_null(cells) if cells.name in rows.columns else cells
            for cells in said
            if rows.schema.get(cells.name, cells.dtype) == cells.dtype
        )
    traits = sorted(set(rows.columns) - {*keys, *standard.columns})
    return rows.select(*keys, *standard.columns, *traits).sort(keys)


def _says_as_much(fixed: pl.DataFrame, stored: pl.DataFrame) -> bool:
    """A new region needs no group, but it does need the numbers that the others have."""
    return all(c.name in fixed.columns for c in stored.select(pl.col(pl.Float64)) if c.count())


def fixed_of(
    table: Table,
    rows: pl.DataFrame,
    keys: list[str],
    previous: Dataset | None,
    options: ReadOptions,
) -> pl.DataFrame:
    """What the observations say of each region as a whole: its place, its size or its groups."""
    measured, described = (previous.columns, previous.regions.columns) if previous else ([], [])
    texts = rows.select(pl.col(pl.String)).columns
    named = pl.selectors.by_name([c for c in rows.columns if c in (*texts, *PLACE)])
    each = rows.group_by(keys).agg(named.drop_nulls().unique())
    columns = [c for c in each.columns[len(keys) :] if each[c].list.len().max() == 1]
    fixed = each.select(*keys, *(pl.col(c).list.first() for c in columns if c not in measured))
    # A text that all regions share, or that none do, is a source or a second name.
    wanted = {"name", *described, *region_parts(table.name, options)}
    idle = [
        c
        for c in texts
        if c not in columns or not (c in wanted or 1 < fixed[c].n_unique() < fixed.height)
    ]
    if idle:
        table.note(
            "unused_columns", f"left out {listing([table.headers[c] for c in idle])} (text)."
        )
    fixed = fixed.drop(idle, strict=False)
    require_real_places(table, table.cells.select(fixed.columns))
    return fixed


def for_each_member(table: Table, groups: Mapping[str, tuple[str, ...]]) -> Table:
    """The table with a row for each of a group's regions, where it names the group.

    A policy holds in each of them, and a flow is shared evenly among them.
    """
    members = {fold(name): list(each) for name, each in groups.items()}
    for column in ("origin", "destination") if table.name == "flows" else ("region",):
        named = sorted(name for name in table.cells[column].unique() if fold(name) in members)
        if not named:
            continue
        pairs = pl.DataFrame({column: named, _MEMBER: [members[fold(name)] for name in named]})
        rows = table.cells.join(pairs, column, "left", maintain_order="left")
        copies = rows[_MEMBER].list.len().cast(pl.Int64).fill_null(1)
        what = f"{table.source}, repeated for each region of its groups, comes to {{}} cells"
        limits.require(int(copies.sum()) * rows.width, limits.MAX_CELLS, what, table.name)
        if table.name == "flows":
            rows = rows.with_columns(pl.col("weight") / copies)
        how = "are shared among the regions" if table.name == "flows" else "hold for each region"
        table.note("groups", f"rows whose {column} is {listing(named)} {how} in that group.")
        rows = rows.explode(_MEMBER).with_columns(pl.coalesce(_MEMBER, column).alias(column))
        table = replace(table, cells=rows.drop(_MEMBER))
    return table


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
