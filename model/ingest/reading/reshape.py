"""Tables as their publishers lay them out, brought to a row for each date and region."""

import re
from collections.abc import Mapping
from dataclasses import replace

import polars as pl

from model.core.errors import InvalidInput, unknown_name
from model.core.names import fold
from model.core.words import counted
from model.ingest.common import limits
from model.ingest.options import ReadOptions, TableName
from model.ingest.reading.dates import are_dates
from model.ingest.reading.table import ROW, Table, column_name

DATE_PARTS = ("year", "quarter", "month", "week", "day")
_CONDITION = re.compile(r"(.+?)(!?=)(.*)")


def with_dates(table: Table, options: ReadOptions) -> Table:
    """The table with a `date` column, if its dates stand in its header or in several columns."""
    spans = table.name == "policies" and {"policy", "start"} & set(table.columns)
    if "date" not in table.columns and table.name != "regions" and not spans:
        table = _from_header(table, options) or _from_parts(table, options)
    limits.require(len(table.columns), limits.MAX_COLUMNS, f"{table.source} has {{}} columns")
    return table


def _from_header(table: Table, options: ReadOptions) -> Table | None:
    dated = are_dates([table.headers[column] for column in table.columns], options)
    days = {c: table.headers[c] for c, is_date in zip(table.columns, dated, strict=True) if is_date}
    if table.name != "observations" or len(days) < (1 if options.values else 2):
        return None
    if not options.values:
        raise InvalidInput(
            f"{table.source} has a column for each date. Say what its cells hold, such as cases, "
            "with the option `values`.",
            "values",
        )
    outcome, others = fold(options.values), [c for c in table.columns if c not in days]
    if outcome in (*others, "date", "region", "system"):
        raise InvalidInput(f"`values` needs a name that no column has, not {outcome!r}.", "values")
    cells = table.cells.height * len(days) * (len(others) + 2)
    limits.require(cells, limits.MAX_CELLS, f"{table.source} comes to {{}} cells", table.name)
    rows = table.cells.with_columns(pl.selectors.by_name(days).cast(pl.String)).unpivot(
        list(days), index=[ROW, *others], variable_name="date", value_name=outcome
    )
    rows = rows.with_columns(pl.col("date").replace_strict(days))
    headers = table.headers | {"date": "date", outcome: options.values}
    return replace(table, cells=rows, headers=headers)


def _from_parts(table: Table, options: ReadOptions) -> Table:
    parts = [part for part in DATE_PARTS if part in table.columns]
    if not parts or (len(parts) > 1 and "year" not in parts):
        return table
    year, quarter, month, week, day = (_text(part).str.to_lowercase() for part in DATE_PARTS)
    if len(parts) == 1:
        date = _text(parts[0])
    elif {"month", "day"} <= set(parts):
        by_name = month.str.contains(r"^\D")
        date = pl.when(by_name).then(_joined(day, month, year)).otherwise(_joined(year, month, day))
    elif "week" in parts:
        if not options.week_numbers:
            raise InvalidInput(
                f"{table.source} numbers its weeks. Set the option `week_numbers` to iso if they "
                "end on Sunday, or to mmwr if they end on Saturday, as the US CDC's do.",
                "week_numbers",
            )
        date = _joined(year, "W" + week.str.strip_prefix("w"))
    elif "month" in parts:
        date = _joined(year, month)
    elif "quarter" in parts:
        date = _joined(year, "Q" + quarter.str.strip_prefix("q"))
    else:
        return table
    header = " and ".join(table.headers[part] for part in parts)
    cells = table.cells.with_columns(date=date).drop(parts)
    return replace(table, cells=cells, headers=table.headers | {"date": header})


def _text(column: str) -> pl.Expr:
    # A column of codes that was once a column of floats has 6.0 for 6.
    return pl.col(column).cast(pl.String).str.replace(r"^(\d+)\.0$", "$1")


def _joined(*parts: pl.Expr, separator: str = "-") -> pl.Expr:
    return pl.concat_str(parts, separator=separator, ignore_nulls=True).replace("", None)


def region_parts(table: TableName, options: ReadOptions) -> list[str]:
    """The columns in which `with_regions` leaves the parts of a region's name."""
    names = (column_name(header, table, options) for header in options.region_columns)
    return list(dict.fromkeys("place" if name == "region" else name for name in names))


def with_regions(tables: Mapping[TableName, Table], options: ReadOptions) -> dict[TableName, Table]:
    """Regions named by several columns, as `Mill (North)`. With fewer, a row names a group."""
    named = dict(tables)
    for name, table in tables.items():
        wanted = [column_name(header, name, options) for header in options.region_columns]
        if name == "observations":
            table.require(wanted)
        if name == "flows" or not set(wanted) & set(table.columns):
            continue
        if "region" in table.columns:
            if "region" not in wanted and not set(wanted) <= set(table.columns):
                continue
            cells = table.cells.drop("place", strict=False).rename({"region": "place"})
            table = replace(table, cells=cells, headers=table.headers | {"place": "region"})
        parts = region_parts(name, options)
        table = replace(table, cells=table.cells.with_columns(map(_text, _of(table, parts))))
        if name == "regions" and "observations" in named:
            table = _for_each_stratum(table, named["observations"], parts)
        given = pl.concat_list(_of(table, parts)).list.drop_nulls()
        rest = given.list.slice(1).list.join(", ").replace("", None)
        region = _joined(given.list.first(), "(" + rest + ")", separator=" ")
        cells = table.cells.with_columns(region=region)
        header = table.headers[_of(table, parts)[0]]
        named[name] = replace(
            table,
            cells=cells if name != "policies" else cells.drop(_of(table, parts)),
            headers=table.headers | {"region": header},
        )
    return named


def _of(table: Table, columns: list[str]) -> list[str]:
    return [column for column in columns if column in table.columns]


def _for_each_stratum(regions: Table, observations: Table, parts: list[str]) -> Table:
    """What is said of a whole region holds for each of its strata, but for its population."""
    shared = _of(regions, parts)
    if shared == parts or _of(observations, parts) != parts:
        return regions
    strata = observations.cells.select(parts).unique(maintain_order=True)
    cells = regions.cells.join(strata, shared, "left", maintain_order="left")
    if "population" in regions.columns and cells.height > regions.cells.height:
        cells = cells.with_columns(pl.when(pl.col(ROW).is_unique()).then("population"))
        missing = " and ".join(part for part in parts if part not in shared)
        regions.note("unused_columns", f"left out populations, which are not given by {missing}.")
    return replace(regions, cells=cells, headers=observations.headers | regions.headers)


def without_left_out(
    tables: Mapping[TableName, Table], options: ReadOptions, earlier: ReadOptions
) -> dict[TableName, Table]:
    """A region whose observations are all left out is dropped from the other tables too."""
    if not options.leave_out:
        return dict(tables)
    kept, used = dict(tables), set(earlier.leave_out)
    for name, table in tables.items():
        gone = pl.repeat(False, table.cells.height, eager=True)
        for rule in options.leave_out:
            matches = _matches(table, rule, options)
            used |= {rule} if matches.any() else set()
            gone |= matches
        if gone.any():
            table.note("unused_rows", f"left out {counted(int(gone.sum()), 'row')}, as asked.")
            kept[name] = replace(table, cells=table.cells.filter(~gone))
    if "observations" not in tables or "region" not in tables["observations"].columns:
        return kept
    before, after = (_names(each["observations"], "region") for each in (tables, kept))
    for rule in sorted(set(options.leave_out) - used):
        kind = "row with" if _CONDITION.fullmatch(rule) else "region"
        raise unknown_name(kind, rule, before.values(), "leave_out")
    for name, table in kept.items() if before.keys() - after.keys() else ():
        gone = _named(table, ["region", "origin", "destination"], before.keys() - after.keys())
        kept[name] = replace(table, cells=table.cells.filter(~gone))
    return kept


def _matches(table: Table, rule: str, options: ReadOptions) -> pl.Series:
    places = ["region", "origin", "destination", *region_parts(table.name, options)]
    named = _named(table, places, {fold(rule)})
    if not (condition := _CONDITION.fullmatch(rule)):
        return named
    header, sign, value = condition.groups()
    column = column_name(header, table.name, options)
    column = "place" if column == "region" and "place" in places else column
    if column not in table.columns:
        return named
    equal = _named(table, [column], {fold(value)}) if value else table.cells[column].is_null()
    return equal if sign == "=" else ~equal


def _names(table: Table, column: str) -> dict[str, str]:
    written = table.cells.select(_text(column).unique().drop_nulls()).to_series()
    return {fold(name): name for name in written}


def _named(table: Table, columns: list[str], folded: set[str]) -> pl.Series:
    found = pl.repeat(False, table.cells.height, eager=True)
    for column in _of(table, columns):
        cells = table.cells.select(_text(column)).to_series()
        spellings = [name for name in cells.unique().drop_nulls() if fold(name) in folded]
        found |= cells.is_in(spellings).fill_null(False)
    return found
