"""xlsx workbooks."""

import re
import zlib
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from functools import partial
from io import BytesIO
from typing import NoReturn
from zipfile import BadZipFile, ZipFile

import fastexcel
import polars as pl

from model.core.errors import InvalidInput, unknown_name
from model.core.names import fold
from model.ingest.common import limits
from model.ingest.common.note import Note, listing
from model.ingest.common.problems import all_of
from model.ingest.options import TABLES, ReadOptions, TableName
from model.ingest.reading.guesses import likely_table
from model.ingest.reading.naming import refuse_near_miss
from model.ingest.reading.table import HEADER_WITHIN, Table, column_name, header_score, table_of

_NAME_THEM = "Say which table a sheet holds with the option `sheets`: observations=SHEET."


@contextmanager
def opened(content: bytes, key: str, source: str) -> Iterator[fastexcel.ExcelReader]:
    try:
        _require_small(content, key, source)
        yield fastexcel.read_excel(content)
    except (BadZipFile, zlib.error, KeyError, RuntimeError, fastexcel.FastExcelError) as error:
        raise InvalidInput(
            f"{source} is damaged, or is not an xlsx workbook. Save it again as xlsx or CSV.", key
        ) from error


def read_workbook(
    content: bytes, key: str, wanted: set[TableName], source: str, options: ReadOptions
) -> list[Table]:
    """The `wanted` tables that have a sheet. No other sheet is passed over in silence."""
    with opened(content, key, source) as book:
        tops = {sheet: top_of(book, sheet) for sheet in book.sheet_names}
        sheets = _chosen(tops, key, wanted, source, options)
        tables = all_of(
            partial(_table, book, sheet, table, f"{source}, sheet {sheet!r}", options)
            for table, sheet in sheets.items()
        )
    if unused := [repr(s) for s, top in tops.items() if top.height and s not in sheets.values()]:
        message = f"{source}: did not read the sheets {listing(unused, shown=30)}. {_NAME_THEM}"
        tables[0].notes.append(Note(kind="unused_sheets", message=message))
    return tables


def top_of(book: fastexcel.ExcelReader, sheet: str) -> pl.DataFrame:
    return _sheet(book, sheet, "string", HEADER_WITHIN + 10)


def named_sheets(sheets: Collection[str], options: ReadOptions) -> dict[TableName, str]:
    """The sheets that the option, or else their own name, gives to a table."""
    named = {fold(sheet): sheet for sheet in sheets}
    given = {table: named[fold(s)] for table, s in options.sheets.items() if fold(s) in named}
    return {t: named[t] for t in TABLES if t in named and named[t] not in given.values()} | given


def _chosen(
    tops: dict[str, pl.DataFrame],
    key: str,
    wanted: set[TableName],
    source: str,
    options: ReadOptions,
) -> dict[TableName, str]:
    sheets = {t: sheet for t, sheet in named_sheets(tops, options).items() if t in wanted}
    for table in set(options.sheets) & wanted if key not in TABLES else {key} & set(options.sheets):
        if fold(sheets.get(table, "")) != fold(options.sheets[table]):
            raise unknown_name("sheet", options.sheets[table], tops, "sheets")
    rest = {sheet: top for sheet, top in tops.items() if sheet not in sheets.values()}
    for sheet in () if options.sheets else rest:
        refuse_near_miss(sheet, wanted - set(sheets), f"{source}, sheet {sheet!r}")
    main: TableName = key if key in TABLES else "observations"
    if main in sheets or main not in wanted or (options.sheets and sheets and key not in TABLES):
        return sheets or _refuse_unnamed(main, tops, source, key)
    headed = [sheet for sheet, top in rest.items() if _is_headed(top, main, key, options)]
    filled = [sheet for sheet, top in rest.items() if top.height]
    if len(likely := headed or ([] if sheets else filled)) == 1:
        return {main: likely[0]} | sheets
    # An append needs no observations, so a sheet of them could be lost without a word.
    if not sheets or key in TABLES or headed or any(min(top.shape) > 2 for top in rest.values()):
        _refuse_unnamed(main, tops, source, key)
    return sheets


def _refuse_unnamed(table: str, sheets: Collection[str], source: str, key: str) -> NoReturn:
    names = listing([repr(sheet) for sheet in sheets], shown=30)
    raise InvalidInput(f"{source} has no sheet named {table!r}; it has {names}. {_NAME_THEM}", key)


def _sheet(
    book: fastexcel.ExcelReader, sheet: str, kind: fastexcel.DType, rows: int | None = None
) -> pl.DataFrame:
    loaded = book.load_sheet(sheet, header_row=None, skip_rows=0, n_rows=rows, dtypes=kind)
    return loaded.to_polars()


def _is_headed(top: pl.DataFrame, name: TableName, key: str, options: ReadOptions) -> bool:
    """A table's own file needs only a column of regions. Among several, it must look the part."""
    rows = (
        {column_name(c, name, options) for c in row[: limits.MAX_COLUMNS] if c}
        for row in top.rows()
    )
    if key in TABLES:
        return any(row & {"region", "origin"} for row in rows)
    return any("region" in row and likely_table(row) == name for row in rows)


def _table(
    book: fastexcel.ExcelReader, sheet: str, name: TableName, source: str, options: ReadOptions
) -> Table:
    text = _sheet(book, sheet, "string")
    if text.is_empty():
        raise InvalidInput(f"{source} is empty. Fill it in or remove it.", name)
    limits.require_table(text.height, text.width, source, name)
    numbers, flags = _sheet(book, sheet, "float"), _sheet(book, sheet, "boolean")
    cells = text.select(map(_in_full, text, numbers, flags))
    scores = [header_score(row, name, options) for row in cells.head(HEADER_WITHIN).rows()]
    at = scores.index(max(scores))
    return table_of(name, source, cells.row(at), cells[at + 1 :], at + 1, options)


def _in_full(text: pl.Series, number: pl.Series, flag: pl.Series) -> pl.Expr:
    """Write number cells with all their decimals, and never so that 1.125 could be thousands.

    Text is cut to nine decimals, and only cells that are not text can be read as flags.
    """
    is_fraction = flag.is_not_null() & (number != number.round())
    exact = number.cast(pl.String).str.replace(r"\.\d{3}$", "${0}0")
    return pl.when(is_fraction).then(exact).otherwise(text).alias(text.name)


def _require_small(content: bytes, key: str, source: str) -> None:
    """A sheet is read as a full rectangle, with a copy of each shared string in each cell."""
    with ZipFile(BytesIO(content)) as archive:
        archive.getinfo("xl/workbook.xml")
        size = sum(member.file_size for member in archive.infolist())
        limits.require_bytes(size, source, key)
        parts = {part: archive.read(part) for part in archive.namelist() if part.endswith(".xml")}
    shared = [len(item) for item in parts.get("xl/sharedStrings.xml", b"").split(b"si>")[1::2]]
    for xml in parts.values():
        rows = max(map(int, re.findall(rb"""\sr=["'][A-Z]*(\d{1,9})""", xml)), default=0)
        letters = set(re.findall(rb"""\sr=["']([A-Z]{1,9})""", xml))
        cells = rows * max(map(_column_number, letters), default=0)
        limits.require(cells, limits.MAX_SHEET_CELLS, f"A sheet of {source} spans {{}} cells", key)
        uses = map(int, re.findall(rb't="s"[^<>]*><v>(\d{1,9})<', xml))
        size += sum(shared[index] for index in uses if index < len(shared))
    limits.require_bytes(size, source, key)


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("@")) * 26**i for i, letter in enumerate(letters[::-1]))
