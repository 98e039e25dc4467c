"""xlsx workbooks."""

import re
import zlib
from io import BytesIO
from zipfile import BadZipFile, ZipFile

import fastexcel
import polars as pl

from model.core.errors import InvalidInput
from model.core.names import fold
from model.ingest import limits
from model.ingest.options import TABLES, ReadOptions, TableName
from model.ingest.reading.naming import refuse_near_miss
from model.ingest.reading.table import HEADER_WITHIN, Table, column_name, header_score, table_of


def read_workbook(
    content: bytes, key: str, wanted: set[TableName], source: str, options: ReadOptions
) -> list[Table]:
    """The `wanted` tables that have a sheet of their name, and `key` on the one that fits it."""
    try:
        _require_small(content, key, source)
        book = fastexcel.read_excel(content)
        named = {fold(sheet): sheet for sheet in book.sheet_names}
        sheets = {table: named[table] for table in TABLES if table in named and table in wanted}
        if key in TABLES and key not in sheets:
            likely = _sheets_like(book, key, options)
            sheets = {key: likely[0]} if len(likely) == 1 else {}
        if not sheets:
            names = repr(key) if key in TABLES else f"after a table ({', '.join(TABLES)})"
            raise InvalidInput(
                f"{source} has no sheet named {names}; it has {', '.join(named.values())}. "
                "Name each sheet after the table that it holds.",
                key,
            )
        for sheet in set(book.sheet_names) - set(sheets.values()):
            refuse_near_miss(sheet, wanted - set(sheets), f"{source}, sheet {sheet!r}")
        return [
            _table(book, sheet, table, f"{source}, sheet {sheet!r}", options)
            for table, sheet in sheets.items()
        ]
    except (BadZipFile, zlib.error, KeyError, RuntimeError, fastexcel.FastExcelError) as error:
        raise InvalidInput(
            f"{source} is damaged, or is not an xlsx workbook. Save it again as xlsx or CSV.", key
        ) from error


def _sheet(
    book: fastexcel.ExcelReader, sheet: str, kind: fastexcel.DType, rows: int | None = None
) -> pl.DataFrame:
    loaded = book.load_sheet(sheet, header_row=None, skip_rows=0, n_rows=rows, dtypes=kind)
    return loaded.to_polars()


def _sheets_like(book: fastexcel.ExcelReader, name: TableName, options: ReadOptions) -> list[str]:
    """The sheets that have a column of regions or, failing that, all that are not empty."""
    tops = {sheet: _sheet(book, sheet, "string", HEADER_WITHIN) for sheet in book.sheet_names}
    headed = [
        sheet
        for sheet, top in tops.items()
        if {"region", "origin"}
        & {column_name(c, name, options) for row in top.rows() for c in row if c}
    ]
    return headed or [sheet for sheet, top in tops.items() if top.height]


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
