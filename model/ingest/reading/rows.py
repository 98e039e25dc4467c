"""The typed rows of each table, checked on their own. Names are still as they were written."""

import re
from dataclasses import replace

import polars as pl

from model.core.names import lookalikes, tidy
from model.ingest.common.limits import EVERYONE
from model.ingest.common.note import listing
from model.ingest.common.problems import all_of
from model.ingest.options import ReadOptions
from model.ingest.reading.dates import period_named, read_dates
from model.ingest.reading.numbers import numeric_columns, read_numbers, strays
from model.ingest.reading.reshape import region_parts
from model.ingest.reading.table import REQUIRED, ROW, Table

LONGEST_NAME = 200
_CODE = re.compile(r"(.*_)?(fips|geoid|id|uid|code|zip|postcode|iso\d?)|unnamed:_0|__index_.*")


def typed(table: Table, options: ReadOptions) -> Table:
    """The table with dates and numbers parsed, and without the columns that are not used."""
    if table.name == "regions":
        rows = _regions(table, options)
    elif table.name == "flows":
        rows = _flows(table, options)
    elif table.name == "observations" or is_on_off(table):
        rows = _series(table, options)
        table = replace(table, period=period_named(table, options))
    else:
        rows = _spans(table, options)
    filled = [column for column in table.columns if table.cells[column].count()]
    if unused := [table.headers[column] for column in filled if column not in rows.columns]:
        table.note("unused_columns", f"left out {listing(unused)} (text, codes or not needed).")
    empty = [table.headers[column] for column in table.columns if column not in filled]
    if empty and table.name == "observations":
        table.note("unused_columns", f"left out {listing(empty)} (no values).")
    return replace(table, cells=rows)


def is_on_off(policies: Table) -> bool:
    """Whether a policies table has a column for each policy, and no spans."""
    return "date" in policies.columns and not {"policy", "start", "end"} & set(policies.columns)


def _series(table: Table, options: ReadOptions) -> pl.DataFrame:
    table.require(REQUIRED["observations"])
    measures = _measures(table, options)
    named, dates, numbers = all_of(
        [
            lambda: _names(table, ["region"]).get_columns(),
            lambda: read_dates(table, ["date"], options),
            lambda: read_numbers(table, measures, options),
        ]
    )
    names, rows = pl.DataFrame(named), pl.DataFrame([*named, *dates, *numbers])
    texts = _texts(table, measures, options)
    if table.name != "observations" or not texts:
        return rows
    # Text that tells rows of one date and region apart is kept too, for the refusal to name it.
    repeats = rows.select(*names.columns[1:], "date").is_duplicated().any()
    per_region = pl.all().drop_nulls().n_unique().over(names.columns[1:]).max()
    varied = names.drop(ROW).hstack(texts).select(per_region)
    return rows.with_columns(c for c in texts if repeats or varied[c.name].item() == 1)


def _spans(table: Table, options: ReadOptions) -> pl.DataFrame:
    table.require(REQUIRED["policies"])
    start, end = read_dates(table, ["start", "end"], options)
    table.refuse(end < start, "end", "{} is before the start. Correct one of the two dates.")
    rows = _names(table, ["region", "policy"]).with_columns(start, end, level=1.0)
    if "level" not in table.columns:
        return rows
    (level,) = read_numbers(table, ["level"], options)
    table.refuse(level < 0, "level", "{} is negative. Write 0 for off, and more for on.")
    dosed = rows["policy"].is_in(rows["policy"].filter(~level.is_in([0.0, 1.0])).implode())
    table.refuse(
        dosed & level.is_null(), "level", "it is empty, though this policy has levels. Fill it in."
    )
    return rows.with_columns(level.fill_null(1.0))


def _regions(table: Table, options: ReadOptions) -> pl.DataFrame:
    table.require(REQUIRED["regions"])
    measures = _measures(table, options)
    rows = _names(table, ["region"]).with_columns(
        *read_numbers(table, measures, options), *_texts(table, measures, options)
    )
    require_real_places(table, rows)
    return rows


def require_real_places(table: Table, rows: pl.DataFrame) -> None:
    bounds = {
        "population": (
            ~pl.col("population").is_between(1, EVERYONE),
            "as a number of persons, or leave it empty if it is unknown",
        ),
        "lat": (pl.col("lat").abs() > 90, "in degrees from -90 to 90"),
        "lon": (pl.col("lon").abs() > 360, "in degrees from -180 to 180"),
    }
    for column, (faulty, fix) in bounds.items():
        if column in rows.columns:
            table.refuse(rows.select(faulty).to_series(), column, f"{{}} cannot be. Give it {fix}.")


def _flows(table: Table, options: ReadOptions) -> pl.DataFrame:
    table.require(REQUIRED["flows"])
    (weight,) = read_numbers(table, ["weight"], options)
    table.refuse(weight < 0, "weight", "{} is negative. Give each direction a row of its own.")
    table.refuse(
        pl.Series(strays(weight.to_numpy(), EVERYONE)),
        "weight",
        "{} is out of all scale with the other weights. Correct it, or remove the row.",
    )
    if empty := [str(row) for row in table.cells[ROW].filter(weight.is_null())]:
        table.note("unused_rows", f"left out flows with no weight, in row {listing(empty)}.")
    rows = _names(table, ["origin", "destination"])
    if "date" in table.columns and table.cells["date"].count():
        rows = rows.with_columns(read_dates(table, ["date"], options))
    return rows.with_columns(weight).drop_nulls("weight")


def _measures(table: Table, options: ReadOptions) -> list[str]:
    """The columns that hold quantities, as against text and codes."""
    parts = region_parts(table.name, options)
    return numeric_columns(table, [c for c in _described(table) if c not in ("name", *parts)])


def _described(table: Table) -> list[str]:
    others = [column for column in table.columns if column not in ("system", "region", "date")]
    return [column for column in others if not _CODE.fullmatch(column)]


def _texts(table: Table, measures: list[str], options: ReadOptions) -> list[pl.Series]:
    """The columns of names, as against remarks."""
    kept = {*_described(table), *region_parts(table.name, options)} - {*measures, "date", "system"}
    texts = [table.cells[c].cast(pl.String) for c in table.columns if c in kept]
    return [
        _spelt_one_way(cells)
        for cells in texts
        if cells.count() and (cells.name == "name" or (cells.str.len_bytes() <= LONGEST_NAME).all())
    ]


def _spelt_one_way(cells: pl.Series) -> pl.Series:
    """`BRAZIL` and `Brazil.` become the commoner `Brazil`."""
    ranked = [
        text
        for text, _ in sorted(cells.drop_nulls().value_counts().rows(), key=lambda r: (-r[1], r[0]))
    ]
    usual = {
        text: alike[0] for alike in lookalikes(ranked) for text in alike if cells.name != "name"
    }
    return cells.replace({text: tidy(usual.get(text, text)) for text in ranked})


def _names(table: Table, columns: list[str]) -> pl.DataFrame:
    if "system" in table.columns and table.cells["system"].count():
        columns = ["system", *columns]
    names = table.cells.select(ROW, *columns)
    # A column of codes that was once a column of floats has 6.0 for 6.
    names = names.with_columns(pl.col(pl.Float64).cast(pl.String).str.strip_suffix(".0"))
    names = names.with_columns(pl.col(columns).cast(pl.String))
    for column in columns:
        if names[column].str.starts_with("=").any():
            # Portals write ="06" to keep a spreadsheet from dropping the zero.
            names = names.with_columns(names[column].str.replace(r'^="(.+)"$', "$1"))
        table.refuse(names[column].is_null(), column, "it is empty. Fill it in, or remove the row.")
        table.refuse(
            names[column].str.len_bytes() > LONGEST_NAME,
            column,
            f"{{}} runs past {LONGEST_NAME} bytes. Shorten it, or close a quotation left open.",
        )
    return names
