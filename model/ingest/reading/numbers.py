"""Numbers as people write them."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import polars as pl

from model.core.outcome import EPIDEMIC_COUNTS
from model.ingest.common.problems import all_of
from model.ingest.meaning.kinds import counts_people
from model.ingest.options import ReadOptions
from model.ingest.reading.table import Table

MISSING = ("na", "n/a", "#n/a", "nan", "null", "none", "<na>", ".", "..", ":")
"""The last three are Stata's, the World Bank's and Eurostat's."""
LARGEST = 1e18

_SWITCHES = {"true": 1, "yes": 1, "y": 1, "on": 1, "false": 0, "no": 0, "n": 0, "off": 0}
_GROUPS = r"[1-9]\d{{0,2}}([{0} '\u2019]\d{{2,3}})*[{0} '\u2019]\d{{3}}"
_NUMBER = rf"^[+-]?({_GROUPS}([{{1}}]\d*)?|\d*([{{1}}]\d*)?([eE][+-]?\d+)?)$"
_WRITTEN_WITH = {"point": _NUMBER.format(",", "."), "comma": _NUMBER.format(".", ",")}
_BAND = r"(?i)^\d{1,3} ?(\+|(-|\u2013|to) ?\d{1,3})$"
_SAMPLE = 200_000


def numeric_columns(table: Table, columns: Sequence[str]) -> list[str]:
    """The `columns` that hold numbers, though some of their cells may be faulty."""

    def is_numeric(cells: pl.Series) -> bool:
        text = _cleaned(cells.drop_nulls().head(_SAMPLE).cast(pl.String)).drop_nulls()
        numbers = text.str.contains(r"^[^\p{L}\d]*\d[\d.,'\u2019 ]*([eE][+-]?\d+)?[^\p{L}\d]*$")
        switches = text.str.to_lowercase().is_in(list(_SWITCHES))
        bands = text.str.contains(_BAND)
        # N may be north, and 85+ an age band. Neither stands among numbers that have a few slips.
        if not numbers.any() and 4 * int(switches.sum()) < 3 * len(text):
            return False
        return 10 * int((numbers | switches).sum()) >= len(text) >= 3 * int(bands.sum())

    return [
        c
        for c in columns
        if c in ("lat", "lon", "population", *EPIDEMIC_COUNTS) or is_numeric(table.cells[c])
    ]


def read_numbers(table: Table, columns: Sequence[str], options: ReadOptions) -> list[pl.Series]:
    """Each column's decimal mark is the one its own cells prove, else the file's other columns."""
    marked = {column: _marked(table.cells[column]) for column in columns}
    proven = {column: _proven_mark(marked[column]) for column in columns}
    in_file = set(proven.values()) - {None}
    shared = in_file.pop() if len(in_file) == 1 else None
    if table.separator is None and shared == "point":
        # Cells typed as numbers have a point wherever the file is from.
        shared = None

    def parsed(column: str) -> pl.Series:
        mark = proven[column] if len(marked[column]) else "point"
        mark = mark or _likely_mark(table, column, marked[column], options.decimal or shared)
        return _parse(table, column, mark)

    return all_of(partial(parsed, column) for column in columns)


def strays(sizes: np.ndarray, ceiling: np.ndarray | float) -> np.ndarray:
    """The sizes above their `ceiling`, if they are rare and a hundred times any within it.

    Money or trips may well exceed a population, but then they do so often, or by degrees.
    """
    above = sizes > ceiling
    within = sizes[(sizes > 0) & ~above]
    rare = len(within) >= max(5, 20 * (int(above.sum()) - 1))
    return np.asarray(above & (rare and (sizes[above] > 100 * within.max()).all()))


def _is_whole(column: str) -> bool:
    """Among numbers of people, 1.234 is more likely a thousand than a fraction."""
    return column == "population" or counts_people(column)


def _cleaned(text: pl.Series) -> pl.Series:
    """With plain digits, spaces and minus signs, and null where a word says that it is missing."""
    text = text.str.normalize("NFKC").str.replace("\u2212", "-", literal=True)
    return text.set(text.str.to_lowercase().is_in(MISSING).fill_null(False), None)


def _marked(cells: pl.Series) -> pl.Series:
    if cells.dtype != pl.String:
        return pl.Series(dtype=pl.String)
    marked = _cleaned(cells.filter(cells.str.contains(r"\d[.,]|[.,]\d")).head(_SAMPLE))
    return marked.filter(marked.str.contains("|".join(_WRITTEN_WITH.values())))


def _proven_mark(marked: pl.Series) -> str | None:
    point, comma = (marked.str.contains(pattern) for pattern in _WRITTEN_WITH.values())
    only_point, only_comma = (point & ~comma).sum(), (comma & ~point).sum()
    if only_point or only_comma:
        return "point" if only_point >= only_comma else "comma"
    return None


def _likely_mark(table: Table, column: str, marked: pl.Series, known: str | None) -> str:
    """Decide a column whose marks all stand before three digits, as in 1.234 or 1,234."""
    has_point = marked.str.contains(".", literal=True).any()
    as_decimal, as_thousands = ("point", "comma") if has_point else ("comma", "point")
    if column in ("lat", "lon"):
        return as_decimal
    if known:
        return known
    if table.separator == "," and not (has_point and _is_whole(column)):
        return "point"
    cells = table.cells[column]
    # Among counts, the mark groups thousands if it is just the small numbers that go without.
    plain = cells.filter(cells.str.contains(r"^-?\d+$"))
    small = not plain.str.contains(r"\d{4}").any() and (len(plain) or column == "population")
    if _is_whole(column) and table.separator != "," and small:
        table.note(
            "thousands",
            f"{marked[0]!r} and its like in {column} were read as thousands. "
            f"If they are fractions, set the option `decimal` to {as_decimal}.",
            column=column,
        )
        return as_thousands
    table.refuse(
        cells.str.contains("[.,]"),
        column,
        "{} could be a fraction or thousands. Set the option `decimal` to point or comma.",
    )
    return as_decimal


def _parse(table: Table, column: str, mark: str) -> pl.Series:
    cells = table.cells[column]
    numbers = cells.cast(pl.Float64, strict=False)
    if mark == "comma" or numbers.count() < cells.count():
        text = _cleaned(cells)
        switches = text.str.to_lowercase().replace_strict(_SWITCHES, default=None)
        bare = text.str.replace_all(f"[{',' if mark == 'point' else '.'} '\u2019]", "")
        numbers = bare.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
        faulty = text.is_not_null() & (numbers.is_null() | ~text.str.contains(_WRITTEN_WITH[mark]))
        if not _is_whole(column) and not (numbers > 1).any():
            numbers, faulty = numbers.fill_null(switches), faulty & switches.is_null()
        table.refuse(
            faulty,
            column,
            f"{{}} is not a number with a decimal {mark}. Correct it, empty the cell if the value "
            "is missing, or leave the column out with the option `ignore`.",
        )
    numbers = numbers.fill_nan(None)
    table.refuse(numbers.abs() > LARGEST, column, "{} is too large. Correct it, or empty the cell.")
    return numbers.alias(column)
