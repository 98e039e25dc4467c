"""One table of one file, and the words in which its faults are reported."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from typing import Any

import polars as pl
import polars.selectors as cs

from model.core.errors import InvalidInput
from model.core.grid import Step
from model.core.names import fold, tidy
from model.ingest.common import limits
from model.ingest.common.note import Note, listing
from model.ingest.common.problems import refuse_all
from model.ingest.options import ReadOptions, TableName
from model.ingest.reading.guesses import likely_column

ROW = "row number"
"""As a spreadsheet shows it. No folded header has a space, so none can collide with this."""

HEADER_WITHIN = 100
"""How many rows of titles and remarks may stand above the header."""

REQUIRED: dict[TableName, tuple[str, ...]] = {
    "observations": ("date", "region"),
    "policies": ("region", "policy", "start", "end"),
    "regions": ("region",),
    "flows": ("origin", "destination", "weight"),
}
_A_ROW: dict[TableName, str] = {
    "observations": "date and region",
    "policies": "span of a policy in a region",
    "regions": "region",
    "flows": "origin and destination",
}
_KNOWN = {"system", "date", "name", "population", "lat", "lon", "level", "cases", "deaths", "year"}
_SYNONYMS = {"latitude": "lat", "longitude": "lon", "lng": "lon", "long": "lon", "long_": "lon"}


@dataclass(frozen=True, eq=False)
class Table:
    name: TableName
    source: str
    """The file, and the sheet if there is one."""
    cells: pl.DataFrame
    """`ROW`, then the columns under their folded names. An empty cell is null."""
    headers: dict[str, str]
    """Each column's header as it was written."""
    header_row: list[str]
    """Every header, also those of ignored columns."""
    separator: str | None
    """Between the cells of a CSV file."""
    notes: list[Note] = field(default_factory=list)
    period: Step | None = None
    """The step that its dates spell out, once they are read."""

    @property
    def columns(self) -> list[str]:
        return self.cells.columns[1:]

    def require(self, columns: Sequence[str]) -> None:
        others = {c: self.headers[c] for c in self.columns if c not in columns}
        refuse_all(
            [self._lacks(column, others) for column in columns if column not in self.columns]
        )

    def _lacks(self, column: str, others: dict[str, str]) -> InvalidInput:
        near = get_close_matches(column, others, n=1, cutoff=0.7)
        if likely := likely_column(column, others) or next(iter(near), None):
            fix = f"Did you mean {others[likely]!r}? Then give the option `columns`: "
            fix += f"{others[likely]}={column}."
        else:
            fix = f"Rename a header, or map it with the option `columns`: HEADER={column}."
            fix += f" It has {listing(list(others.values()), shown=12)}." if others else ""
            fix += f" It needs a row for each {_A_ROW[self.name]}."
        return InvalidInput(f"{self.source} has no column {column!r}. {fix}", self.name, column)

    def error(self, rows: Sequence[int], column: str | None, cause: str) -> InvalidInput:
        place = f"row{'s' * (len(rows) > 1)} {' and '.join(map(str, rows))}"
        if column:
            place += f", column {self.headers[column]!r}"
        return InvalidInput(f"{self.source}, {place}: {cause}", self.name)

    def refuse(self, faulty: pl.Series, column: str, cause: str) -> None:
        """Refuse the first faulty row, if any. A `{}` in `cause` stands for its cell."""
        if faulty.any():
            first = faulty.arg_true()[0]
            cell = str(self.cells[column][first])[:60]
            if more := int(faulty.sum()) - 1:
                cause += f" The same holds for {more:,} more row{'s' * (more > 1)}."
            error = self.error([self.cells[ROW][first]], column, cause.replace("{}", repr(cell), 1))
            error.value = cell
            raise error

    def note(self, kind: str, message: str, **concerned: Any) -> None:
        self.notes.append(Note(kind=kind, message=f"{self.source}: {message}", **concerned))


def column_name(header: str, table: TableName, options: ReadOptions) -> str:
    # An asterisk marks a footnote, and polars would take a name with a caret for a pattern.
    name = fold(header.strip("*^ "))
    return _mapped(header, table, options) or _SYNONYMS.get(name, name)


def header_score(row: Sequence[str | None], table: TableName, options: ReadOptions) -> int:
    """How much a row looks like the table's header. With no known name, the fullest row does."""
    names = {column_name(cell, table, options) for cell in row[: limits.MAX_COLUMNS] if cell}
    known = len(names & {*REQUIRED[table], *_KNOWN})
    return 2 * limits.MAX_COLUMNS * known if known else len(names)


def table_of(
    name: TableName,
    source: str,
    header: Sequence[str | None],
    body: pl.DataFrame,
    header_row: int,
    options: ReadOptions,
    separator: str | None = None,
) -> Table:
    """Name the columns of `body`, which begins right under `header_row`, and drop blank rows."""
    headers = [tidy(cell or "") for cell in header] + [""] * (body.width - len(header))
    # By way of text, a float32 0.1 stays 0.1.
    body = body.with_columns(
        (cs.by_dtype(pl.Float32) | cs.decimal()).cast(pl.String).cast(pl.Float64)
    )
    body = body.with_columns((~cs.numeric()).cast(pl.String))
    body = body.with_columns(pl.col(pl.String).str.strip_chars().replace("", None))
    mapped = {_mapped(written, name, options) for written in headers}
    columns: dict[str, pl.Series] = {}
    written_as: dict[str, str] = {}
    for position, (written, cells) in enumerate(zip(headers, body, strict=True)):
        column = column_name(written, name, options)
        # An unnamed first column is the index that pandas and R write.
        if not column and position and cells.count():
            row = header_row + 1 + cells.is_not_null().arg_true()[0]
            raise InvalidInput(
                f"{source}, row {row}: {cells.drop_nulls()[0]!r:.60} stands in column "
                f"{position + 1}, which has no header. Name the column, or put quotes around "
                "any value that holds the separator.",
                name,
            )
        displaced = column in mapped and not _mapped(written, name, options)
        if not column or displaced or fold(written) in options.ignore:
            continue
        if column in columns:
            raise InvalidInput(
                f"{source}, row {header_row}: {written_as[column]!r} and {written!r} both head "
                f"the column {column!r}. Rename or remove one.",
                name,
            )
        columns[column], written_as[column] = cells, written
    rows = pl.DataFrame(columns).with_row_index(ROW, offset=header_row + 1)
    if columns:
        filled = rows.select(pl.any_horizontal(pl.nth(range(1, rows.width)).is_not_null()))
        rows = rows.filter(filled.to_series())
    return Table(name, source, rows, written_as, headers, separator)


def _mapped(header: str, table: TableName, options: ReadOptions) -> str | None:
    name = fold(header)
    return options.columns.get(f"{table}.{name}") or options.columns.get(name)
