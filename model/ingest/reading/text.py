"""CSV, with any of the usual separators."""

import csv
from io import StringIO
from itertools import islice

import polars as pl

from model.core.errors import InvalidInput
from model.ingest.common import limits
from model.ingest.options import ReadOptions, TableName
from model.ingest.reading.table import HEADER_WITHIN, Table, header_score, table_of

SEPARATORS = ",;\t|"
_HEAD_CHARACTERS = 100_000


def read_csv(content: bytes, name: TableName, source: str, options: ReadOptions) -> Table:
    text = _decoded(content, name, source, options.encoding)
    separator, row, header, offset = _header(text[:_HEAD_CHARACTERS], name, options)
    if not any(cell.strip() for cell in header):
        raise InvalidInput(f"{source} is empty. Export it again.", name)
    limits.require_table(text.count("\n"), len(header), source, name)
    # To polars, a quotation mark opens a cell only if it comes right after the separator.
    text = text[offset:].replace(f'{separator} "', f'{separator}"')
    try:
        body = pl.read_csv(
            text.encode(),
            has_header=False,
            separator=separator,
            # One column more than the header, to catch the rows that run over it.
            schema={f"column_{i}": pl.String for i in range(len(header) + 1)},
            truncate_ragged_lines=True,
            missing_columns="insert",
            extra_columns="ignore",
            raise_if_empty=False,
        )
    except pl.exceptions.PolarsError as error:
        odd = (i for i, line in enumerate(StringIO(text), row + 1) if line.count('"') % 2)
        place = "".join(f", row {i}" for i in islice(odd, 1))
        raise InvalidInput(
            f"{source}{place}: a quotation mark is out of place. Put quotes around the whole "
            "value, and double any that are inside it.",
            name,
        ) from error
    return table_of(name, source, header, body, row, options, separator)


def _decoded(content: bytes, name: TableName, source: str, encoding: str) -> str:
    try:
        text = content.decode(encoding)
    except UnicodeDecodeError as error:
        row = content.count(b"\n", 0, error.start) + 1
        raise InvalidInput(
            f"{source}, row {row}: not {encoding} text. Save it as CSV UTF-8, Parquet or xlsx, or "
            "set the option `encoding` (Excel writes windows-1252, and utf-16 for Unicode text).",
            name,
        ) from error
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def _header(head: str, name: TableName, options: ReadOptions) -> tuple[str, int, list[str], int]:
    """The separator, number and cells of the header row, and where the text after it begins."""
    candidates = [(0, (",", 1, [""], 0))]
    for separator in SEPARATORS:
        lines = StringIO(head)
        records = csv.reader(lines, delimiter=separator, skipinitialspace=True)
        for row, cells in enumerate(islice(records, HEADER_WITHIN), 1):
            score = header_score(cells, name, options)
            candidates.append((score, (separator, row, cells, lines.tell())))
    return max(candidates, key=lambda candidate: candidate[0])[1]
