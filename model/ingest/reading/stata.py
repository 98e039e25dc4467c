"""Stata's .dta files."""

import re
from io import BytesIO

import polars as pl

from model.core.errors import InvalidInput
from model.ingest.common import limits
from model.ingest.options import ReadOptions, TableName
from model.ingest.reading.table import Table, column_name, table_of

MAGIC = re.compile(rb"<stata_dta>|[\x6e-\x73][\x01\x02]\x01\x00")
_PER_YEAR = {"%tm": ("M", 12), "%tq": ("Q", 4)}
"""Stata counts months and quarters from the start of 1960."""
_NAMES = ("system", "region", "policy", "origin", "destination")


def read_stata(content: bytes, name: TableName, source: str, options: ReadOptions) -> Table:
    # Slow to import.
    import pyreadstat

    try:
        _, about = pyreadstat.read_dta(BytesIO(content), metadataonly=True, output_format="dict")
        limits.require_table(about.number_rows or 0, about.number_columns or 0, source, name)
        body, about = pyreadstat.read_dta(BytesIO(content), output_format="polars")
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, ValueError) as error:
        message = f"{source} cannot be read as a Stata file. Save it again, or export it as CSV."
        raise InvalidInput(message, name) from error
    named = {*_NAMES, *(column_name(part, name, options) for part in options.region_columns)}
    for column in body.columns:
        form, number = about.original_variable_types[column] or "", pl.col(column).cast(pl.Int64)
        if form[:3] in _PER_YEAR:
            letter, count = _PER_YEAR[form[:3]]
            spelt = pl.concat_str(1960 + number // count, pl.lit(letter), number % count + 1)
            body = body.with_columns(spelt.alias(column))
        # A name is often stored as a labelled number. Other labels only describe their numbers.
        elif column_name(column, name, options) in named and column in about.variable_value_labels:
            labels = {str(int(k)): text for k, text in about.variable_value_labels[column].items()}
            body = body.with_columns(number.cast(pl.String).replace(labels))
        elif about.readstat_variable_types[column] == "float" and body[column].dtype.is_float():
            body = body.with_columns(pl.col(column).cast(pl.Float32))
    return table_of(name, source, body.columns, body, 0, options)
