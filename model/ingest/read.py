"""From users' files to a dataset, or to its next version."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path

import polars as pl

from model.core.errors import InvalidInput, unknown_name
from model.core.names import fold
from model.ingest.assembly.assemble import Assembly
from model.ingest.assembly.thresholds import Threshold
from model.ingest.checks.impossible import refuse_impossible
from model.ingest.common import limits
from model.ingest.common.frames import same_as_before
from model.ingest.common.problems import all_of
from model.ingest.dataset import Dataset
from model.ingest.options import TABLES, ReadOptions, TableName
from model.ingest.reading.files import open_tables
from model.ingest.reading.margins import without_margins
from model.ingest.reading.naming import files_in
from model.ingest.reading.reshape import with_dates, with_regions, without_left_out
from model.ingest.reading.rows import typed
from model.ingest.reading.table import Table, column_name

__all__ = ["append", "files_in", "read_dataset", "read_folder"]

_DEFAULTS = ReadOptions()


def read_folder(folder: Path, options: ReadOptions = _DEFAULTS) -> Dataset:
    return read_dataset(files_in(folder), options)


def read_dataset(files: Mapping[str, Path], options: ReadOptions = _DEFAULTS) -> Dataset:
    """`files` has table names for keys, or `workbook` for one with a sheet for each table."""
    return _read(None, files, options)


def append(
    previous: Dataset, files: Mapping[str, Path], options: ReadOptions = _DEFAULTS
) -> Dataset:
    """The next version: what `files` say is added or revised, and all else is kept."""
    if not files:
        raise InvalidInput("There is nothing to add. Send at least one table.", "observations")
    return _read(previous, files, options.after(previous.options))


def _read(previous: Dataset | None, files: Mapping[str, Path], options: ReadOptions) -> Dataset:
    tables = open_tables(files, options)
    for name in options.replace if previous else ("observations",):
        if name not in tables:
            raise InvalidInput(f"There is no {name} table. Send it as a file or a sheet.", name)
    earlier = previous.options if previous else _DEFAULTS
    _require_known_headers(tables, options, earlier)
    tables = _each(with_dates, tables, options)
    tables = with_regions({name: without_margins(t) for name, t in tables.items()}, options)
    tables = without_left_out(tables, options, earlier)
    tables = _each(typed, tables, options)
    options = _with_known_columns(tables, previous, options)
    tables = _each(_blanks_as_zero, tables, options)
    assembly = Assembly(tables, previous, options)
    dataset = assembly.dataset()
    _require_usable(dataset)
    refuse_impossible(dataset, assembly.sent)
    return dataset


def _each(
    change: Callable[[Table, ReadOptions], Table],
    tables: Mapping[TableName, Table],
    options: ReadOptions,
) -> dict[TableName, Table]:
    changed = all_of(partial(change, table, options) for table in tables.values())
    return {table.name: table for table in changed}


def _blanks_as_zero(table: Table, options: ReadOptions) -> Table:
    columns = pl.selectors.by_name(options.blank_is_zero, require_all=False) & pl.selectors.float()
    dated = table.name in ("observations", "policies")
    return replace(table, cells=table.cells.with_columns(columns.fill_null(0))) if dated else table


def _require_known_headers(
    tables: Mapping[TableName, Table], options: ReadOptions, earlier: ReadOptions
) -> None:
    headers = {fold(header) for table in tables.values() for header in table.header_row if header}
    qualified = {f"{name}.{fold(h)}" for name, table in tables.items() for h in table.header_row}
    for option in ("columns", "ignore"):
        for name in getattr(options, option):
            if name not in {*headers, *qualified, *getattr(earlier, option)}:
                raise unknown_name("header", name, headers, option)


def _with_known_columns(
    tables: Mapping[TableName, Table], previous: Dataset | None, options: ReadOptions
) -> ReadOptions:
    """The options with columns under their mapped names, checked against the tables."""
    earlier = previous.options if previous else _DEFAULTS
    known = set(previous.columns if previous else ())
    for table in filter(None, map(tables.get, TABLES[:2])):
        known |= set(table.cells.select(pl.col(pl.Float64)).columns)

    def checked(given: str, option: str) -> str:
        if given in (getattr(earlier, option) or ()):
            return given
        rule = Threshold.of(given) if option == "policy_columns" else Threshold(given)
        name = column_name(rule.column, "observations", options)
        if name not in known:
            raise unknown_name("numeric column", name, known, option)
        return str(replace(rule, column=name))

    lists = ("cumulative", "not_cumulative", "blank_is_zero", "as_reported", "policy_columns")
    named: dict[str, object] = {
        option: tuple(checked(name, option) for name in getattr(options, option))
        for option in lists
        if getattr(options, option)
    }
    kinds = {checked(name, "kinds"): kind for name, kind in options.kinds.items()}
    options = options.model_copy(update=named | {"kinds": kinds})
    if previous and "observations" not in options.replace:
        switched = set(options.cumulative) ^ set(earlier.cumulative)
        moved = {Threshold.of(each).column for each in options.policy_columns or ()}
        for name in sorted((switched | moved) & set(previous.columns)):
            kind = "running totals" if name in earlier.cumulative else "counts"
            raise InvalidInput(
                f"{name!r} is stored as {kind}. "
                "To read it another way, send all observations with the option `replace`.",
                "cumulative" if name in switched else "policy_columns",
                name,
            )
    return options


def _require_usable(dataset: Dataset) -> None:
    """Check the size of the panel's arrays before any is made."""
    steps, regions, flows = dataset.steps, dataset.regions.height, dataset.flows
    grid = f"{regions:,} regions from {dataset.first} to {dataset.last}"
    columns, policies = len(dataset.columns), len(dataset.policy_names)
    limits.require_table(steps * regions, columns, f"The panel of {grid}", "observations")
    cells = steps * regions * policies
    what = f"{policies} policies in {grid} come to {{}} cells"
    limits.require(cells, limits.MAX_CELLS, what, "policies")
    if "date" not in flows.columns or flows.is_empty():
        return
    pairs = int(flows.select((~same_as_before(flows.columns[:-2])).sum()).item())
    what = f"Dated flows between {pairs:,} pairs of {grid} come to {{}} cells"
    limits.require(steps * pairs, limits.MAX_CELLS, what, "flows")
    if not flows["date"].is_between(dataset.begins, dataset.last).any():
        raise InvalidInput(
            f"No flow is dated within the observations, {dataset.first} to {dataset.last}. Correct "
            "the dates, or give one weight for each pair without a date column.",
            "flows",
        )
