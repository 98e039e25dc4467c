"""Opening users' files, whose format is told from their first bytes."""

import gzip
import zlib
from collections.abc import Mapping
from functools import partial
from io import BytesIO
from pathlib import Path

import polars as pl
import polars.selectors as cs

from model.core.errors import InvalidInput, unknown_name
from model.ingest.common import limits
from model.ingest.common.problems import all_of
from model.ingest.options import TABLES, ReadOptions, TableName
from model.ingest.reading.naming import WORKBOOK
from model.ingest.reading.stata import MAGIC, read_stata
from model.ingest.reading.table import Table, table_of
from model.ingest.reading.text import read_csv
from model.ingest.reading.workbook import read_workbook


def open_tables(files: Mapping[str, Path], options: ReadOptions) -> dict[TableName, Table]:
    """A table's own file comes before a sheet of its name in another's workbook."""
    found = all_of(partial(_tables_in, key, files, options) for key in files)
    return {table.name: table for tables in found for table in tables}


def _tables_in(key: str, files: Mapping[str, Path], options: ReadOptions) -> list[Table]:
    content, source = content_of(files[key], key), files[key].name
    if key not in TABLES or is_workbook(content):
        wanted = {table for table in TABLES if table == key or table not in files}
        return read_workbook(content, key, wanted, source, options)
    return [read_table(content, key, source, options)]


def is_workbook(content: bytes) -> bool:
    return content.startswith(b"PK\x03\x04")


def read_table(content: bytes, name: TableName, source: str, options: ReadOptions) -> Table:
    """From a file that is no workbook."""
    if content.startswith(b"PAR1"):
        return _read_parquet(content, name, source, options)
    return (read_stata if MAGIC.match(content) else read_csv)(content, name, source, options)


def content_of(path: Path, key: str) -> bytes:
    if key not in (*TABLES, WORKBOOK):
        raise unknown_name("table", key, (*TABLES, WORKBOOK), key)
    try:
        limits.require_bytes(path.stat().st_size, path.name, key)
        content = path.read_bytes()
        if content.startswith(b"\x1f\x8b"):
            with gzip.open(BytesIO(content)) as unpacked:
                # Seeking measures it without holding it.
                limits.require_bytes(unpacked.seek(limits.MAX_BYTES + 1), path.name, key)
            return gzip.decompress(content)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InvalidInput(f"{path.name} is damaged or cut short. Pack it again.", key) from error
    except OSError as error:
        raise InvalidInput(f"{path.name} cannot be read: {error.strerror}.", key) from error
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        message = f"{path.name} is an xls workbook, or has a password. Save it as plain xlsx."
        raise InvalidInput(message, key)
    return content


def _read_parquet(content: bytes, name: TableName, source: str, options: ReadOptions) -> Table:
    # Slow to import, and needed only for the sizes in the footer, which polars does not give.
    from pyarrow import ArrowException, parquet

    try:
        footer = parquet.read_metadata(BytesIO(content))
        limits.require_table(footer.num_rows, footer.num_columns, source, name)
        groups = map(footer.row_group, range(footer.num_row_groups))
        limits.require_bytes(sum(group.total_byte_size for group in groups), source, name)
        if footer.num_columns != len(pl.read_parquet_schema(content)) or any(
            footer.schema.column(i).max_repetition_level for i in range(footer.num_columns)
        ):
            raise InvalidInput(f"{source} has nested columns. Write one value to a cell.", name)
        body = pl.read_parquet(content)
        body = body.with_columns((~cs.numeric()).cast(pl.String))
    except (ArrowException, OSError, pl.exceptions.PolarsError, pl.exceptions.PanicException) as e:
        raise InvalidInput(f"{source} cannot be read as Parquet. Write it again.", name) from e
    # A dictionary holds a repeated string once, so the footer understates text.
    texts = body.select(pl.col(pl.String).str.len_bytes().cast(pl.Int64))
    limits.require_bytes(sum(int(lengths.sum()) for lengths in texts), source, name)
    return table_of(name, source, body.columns, body, 0, options)
