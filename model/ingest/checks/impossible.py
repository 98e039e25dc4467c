"""Observations that read well enough, but cannot be what they seem. No model may learn them."""

import numpy as np
import polars as pl

from model.core.errors import InvalidInput
from model.core.names import fold
from model.ingest.checks.total_regions import total_regions
from model.ingest.common.frames import labels
from model.ingest.common.limits import EVERYONE
from model.ingest.common.note import listing
from model.ingest.dataset import Dataset
from model.ingest.meaning.kinds import counts_people
from model.ingest.reading.table import ROW, Table


def refuse_impossible(dataset: Dataset, sent: Table | None) -> None:
    """`sent` is the observations table, if one came with this version."""
    cells = _Cells(dataset, sent)
    for column, kind in dataset.kinds.items():
        if kind != "rate" and counts_people(column) and column not in dataset.options.as_reported:
            _refuse_beyond_population(cells, column)
    _refuse_total_regions(cells)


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


def _refuse_beyond_population(cells: _Cells, column: str) -> None:
    values, population = cells.panel.series([column])[..., 0], cells.panel.population
    faulty = abs(values) > np.nan_to_num(population, nan=EVERYONE)
    for step, region in np.argwhere(faulty)[:1]:
        name, size, count = cells.region(region), population[region], np.count_nonzero(faulty)
        rise = "a rise of " if column in cells.dataset.options.cumulative else ""
        limit, fix = f"anything that {name} could have", "Correct it, or empty the cell"
        if size > 0:
            limit = f"the whole population of {name}, {size:,.9g}"
            fix += ", or correct the population if that is not a number of persons"
        more = f" The same holds for {count - 1:,} more." if count > 1 else ""
        cause = f"{rise}{values[step, region]:,.7g} in one {cells.dataset.step} is beyond {limit}"
        true = "If it is true, name the column in the option `as_reported`."
        raise cells.error(step, region, column, f"{cause}. {fix}.{more} {true}")


def _refuse_total_regions(cells: _Cells) -> None:
    """They would double every total, and look like regions without policies."""
    regions, certain = total_regions(cells.dataset)
    if certain:
        panel = cells.panel
        step, column = np.argwhere(np.isfinite(cells.dataset.reported[:, regions[0]]))[0]
        names = list(dict.fromkeys(repr(panel.regions[at]) for at in regions))
        looks = "looks like the total" if len(names) == 1 else "look like totals"
        cause = (
            f"{listing(names, shown=20)} {looks} of other regions, which would count everything "
            "twice. Name such regions in the option `leave_out`. If they are no totals, name the "
            "columns in `as_reported`."
        )
        raise cells.error(step, regions[0], panel.columns[column], cause)
