"""Observations that read well enough, but cannot be what they seem. No model may learn them."""

import re

import numpy as np
import polars as pl

from model.core.errors import InvalidInput
from model.core.names import fold
from model.ingest.dataset import Dataset
from model.ingest.frames import labels
from model.ingest.people import EVERYONE, PEOPLE, strays, sum_of_the_rest
from model.ingest.reading.margins import TOTAL
from model.ingest.reading.table import ROW, Table

_MISSING_CODES = (-99, -999, -9999, -99999)
_WEEKS_IN_A_ROW = 6
"""So many reports exactly a week after the last are a schedule, and no run of chance gaps."""
_FEWEST_PARTS = 4
"""Fewer regions than this may add up to another by chance, and get only a note."""


def refuse_impossible(dataset: Dataset, sent: Table | None) -> None:
    """`sent` is the observations table, if one came with this version."""
    cells = _Cells(dataset, sent)
    for column in dataset.columns:
        values = dataset.panel.series([column])[..., 0]
        if column in PEOPLE:
            _refuse_missing_codes(cells, column, values)
            _refuse_longer_steps(cells, column, values)
        _refuse_beyond_population(cells, column, values)
    _refuse_total_region(cells)


class _Cells:
    """The way back from a cell of the panel to the row that gave it."""

    def __init__(self, dataset: Dataset, sent: Table | None) -> None:
        self.dataset, self.panel, self._sent = dataset, dataset.panel, sent

    def region(self, region: int) -> str:
        return labels(self.dataset.regions[int(region)])[0]

    def error(self, step: int, region: int, column: str, cause: str) -> InvalidInput:
        table, day = self._sent, self.panel.date_of(step)
        if table and column in table.columns:
            rows = table.cells.filter(pl.col("date") == day, pl.col(column).is_not_null())
            for row, label in zip(rows[ROW], labels(rows), strict=True):
                if fold(label) == fold(self.region(region)):
                    return table.error([row], column, cause)
        return InvalidInput(f"The stored {column} of {day}: {cause}", "observations")


def _refuse_beyond_population(cells: _Cells, column: str, values: np.ndarray) -> None:
    population = cells.panel.population
    ceiling = np.nan_to_num(population, nan=EVERYONE)
    faulty = abs(values) > ceiling if column in PEOPLE else strays(abs(values), ceiling)
    for step, region in np.argwhere(faulty)[:1]:
        name, size, count = cells.region(region), population[region], np.count_nonzero(faulty)
        rise = "a rise of " if column in cells.dataset.options.cumulative else ""
        limit, fix = f"anything that {name} could have", "Correct it, or empty the cell"
        if size > 0:
            limit = f"the whole population of {name}, {size:,.9g}"
            fix += ", or correct the population if that is not a number of persons"
        more = f" The same holds for {count - 1:,} more." if count > 1 else ""
        cause = f"{rise}{values[step, region]:,.7g} in one {cells.dataset.step} is beyond {limit}"
        raise cells.error(step, region, column, f"{cause}. {fix}.{more}")


def _refuse_missing_codes(cells: _Cells, column: str, values: np.ndarray) -> None:
    """Revisions come in all sizes, so one size in most of them is a code."""
    negative = values[values < 0]
    for code in _MISSING_CODES:
        if (count := np.count_nonzero(negative == code)) >= max(3, len(negative) / 2):
            step, region = np.argwhere(values == code)[0]
            cause = (
                f"{code} stands in {count:,} cells, so it looks like a code for a missing value "
                "and no revision. Empty those cells."
            )
            raise cells.error(step, region, column, cause)


def _refuse_longer_steps(cells: _Cells, column: str, values: np.ndarray) -> None:
    """A week's count among daily ones would be learnt as one day's, seven times too high."""
    if cells.dataset.step != "day":
        return
    region, step = np.isfinite(values.T).nonzero()
    weekly = (np.diff(step) == 7) & (np.diff(region) == 0)
    so_far = np.append(0, weekly.cumsum())
    in_a_row = so_far[_WEEKS_IN_A_ROW:] - so_far[:-_WEEKS_IN_A_ROW] == _WEEKS_IN_A_ROW
    for at in np.flatnonzero(in_a_row)[:1] + 1:
        cause = (
            f"from here on {cells.region(region[at])} reports once a week, but other rows are "
            "daily. Give all rows by the week, or leave the weekly counts out."
        )
        raise cells.error(step[at], region[at], column, cause)


def _refuse_total_region(cells: _Cells) -> None:
    """It would double every total, and look like a region without policies."""
    panel = cells.panel
    named = [at for at, name in enumerate(panel.regions) if re.fullmatch(TOTAL, name)]
    region = sum_of_the_rest(panel) if len(panel.regions) > _FEWEST_PARTS else None
    if named and len(set(panel.regions)) > 2:
        region = named[0]
    if region is not None:
        step, column = np.argwhere(np.isfinite(panel.values[:, region]))[0]
        cause = (
            f"{cells.region(region)!r} looks like the total of the other regions, which would "
            "count everything twice. Remove its rows."
        )
        raise cells.error(step, region, panel.columns[column], cause)
