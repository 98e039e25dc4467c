"""A first look at some files: their sheets, their first rows, and which column is likely which."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

import polars as pl
from pydantic import BaseModel, Field

from model.core.errors import InvalidInput
from model.core.names import fold
from model.ingest.common import limits
from model.ingest.options import TABLES, ReadOptions, TableName
from model.ingest.reading.dates import are_dates
from model.ingest.reading.files import content_of, is_workbook, read_table
from model.ingest.reading.guesses import ROLES, likely_column, likely_table
from model.ingest.reading.reshape import DATE_PARTS
from model.ingest.reading.table import REQUIRED, column_name, header_score
from model.ingest.reading.workbook import named_sheets, opened, top_of

ROWS = 8
_LONGEST_CELL = 80


class Sheet(BaseModel):
    """A sheet of a workbook, or the whole of another file."""

    field: str = Field(description="The form field that the file came in.")
    file: str
    sheet: str | None
    table: TableName | None = Field(description="What it holds, or likely does.")
    headers: list[str]
    roles: list[str | None] = Field(
        description="For each header: what its column is, or likely is."
    )
    rows: list[list[str | None]] = Field(description=f"The first {ROWS}, as text.")


def look_at(files: Mapping[str, Path], options: ReadOptions) -> tuple[list[Sheet], ReadOptions]:
    """The sheets, and the options with guesses for what they leave open.

    A file that cannot be opened has no sheet here. Reading it says why.
    """
    sheets: list[Sheet] = []
    for key, path in files.items():
        with suppress(InvalidInput):
            sheets += _sheets_of(key, path, set(files), options)
    columns, chosen = dict(options.columns), dict(options.sheets)
    for sheet in sheets:
        if sheet.table:
            if sheet.sheet and fold(sheet.sheet) != sheet.table:
                chosen[sheet.table] = sheet.sheet
            columns |= _guess_roles(sheet, sheet.table, options)
    guesses = {name: each for name, each in (("columns", columns), ("sheets", chosen)) if each}
    return sheets, options.model_copy(update=guesses)


def _sheets_of(key: str, path: Path, sent: set[str], options: ReadOptions) -> Iterator[Sheet]:
    content = content_of(path, key)
    if key in TABLES and not is_workbook(content):
        table = read_table(content, key, path.name, options.model_copy(update={"ignore": ()}))
        cells = table.cells.head(ROWS).select(pl.selectors.by_name(table.columns).cast(pl.String))
        headers = tuple(table.headers[column] for column in table.columns)
        yield _sheet(key, path, None, [headers, *cells.rows()], key)
        return
    with opened(content, key, path.name) as book:
        tops = {name: top_of(book, name).rows() for name in book.sheet_names}
    tops = {name: _from_header(rows, options) for name, rows in tops.items() if rows}
    wanted = [table for table in TABLES if table == key or table not in sent]
    held = {t: name for t, name in named_sheets(tops, options).items() if t in wanted}
    for name, rows in () if options.sheets else tops.items():
        likely = likely_table([fold(cell) for cell in rows[0] if cell])
        if likely in wanted and name not in held.values() and key not in TABLES:
            held.setdefault(likely, name)
    if rest := [name for name in tops if name not in held.values() and not options.sheets]:
        largest = max(rest, key=lambda name: len(tops[name]) * len(tops[name][0]))
        if key in TABLES or not held:
            held.setdefault(key if key in TABLES else "observations", largest)
    for name, rows in tops.items():
        yield _sheet(key, path, name, rows, next((t for t in held if held[t] == name), None))


def _from_header(
    rows: list[tuple[str | None, ...]], options: ReadOptions
) -> list[tuple[str | None, ...]]:
    scores = [max(header_score(row, table, options) for table in TABLES) for row in rows]
    return [row for row in rows[scores.index(max(scores)) :] if any(row)] or rows


def _sheet(
    key: str,
    path: Path,
    name: str | None,
    rows: list[tuple[str | None, ...]],
    table: TableName | None,
) -> Sheet:
    headers = [cell or "" for cell in rows[0][: limits.MAX_COLUMNS]]
    return Sheet(
        field=key,
        file=path.name,
        sheet=name,
        table=table,
        headers=headers,
        roles=[None] * len(headers),
        rows=[[_shown(cell) for cell in row[: len(headers)]] for row in rows[1 : ROWS + 1]],
    )


def _shown(cell: str | None) -> str | None:
    return cell and cell.removesuffix(" 00:00:00")[:_LONGEST_CELL]


def _guess_roles(sheet: Sheet, table: TableName, options: ReadOptions) -> dict[str, str]:
    """Fill in the sheet's roles, and give the mappings that its guessed ones need."""
    names = [column_name(header, table, options) for header in sheet.headers]
    sheet.roles = [name if name in ROLES[table] else None for name in names]
    if "date" in ROLES[table] and not {"date", "start"} & set(names):
        sheet.roles = [
            "date" if n in DATE_PARTS else r for n, r in zip(names, sheet.roles, strict=True)
        ]
    by_date = table == "policies" and not any(likely_column(r, names) for r in ("policy", "start"))
    needed = {*REQUIRED["observations" if by_date else table], "population"}
    if any(are_dates(sheet.headers, options)) or set(DATE_PARTS) & set(names):
        needed -= {"date"}
    if options.region_columns:
        needed -= {"region"}
    mapped = {}
    for role in (role for role in ROLES[table] if role in needed and role not in names):
        free = {
            name: at
            for at, name in enumerate(names)
            if name and not sheet.roles[at] and name not in (*options.ignore, *DATE_PARTS)
        }
        by_cells = (name for name, at in free.items() if _looks_like(role, sheet, at, options))
        if found := likely_column(role, free) or next(by_cells, None):
            sheet.roles[free[found]] = role
            mapped[f"{table}.{fold(sheet.headers[free[found]])}"] = role
    return mapped


def _looks_like(role: str, sheet: Sheet, at: int, options: ReadOptions) -> bool:
    cells = [cell for row in sheet.rows if (cell := row[at])]
    dates = bool(cells) and all(are_dates(cells, options)) and not "".join(cells).isdigit()
    if role in ("date", "start", "end"):
        return dates
    words = bool(cells) and not dates and all(any(map(str.isalpha, cell)) for cell in cells)
    return words and role not in ("weight", "population")
