"""A policy that is on while a column of levels, limits or shares is within bounds."""

import re
from dataclasses import dataclass

import polars as pl

from model.core.errors import InvalidInput
from model.ingest.reading.table import Table

_NUMBER = r"_?(\d+(?:\.\d+)?)_?"
_AT_LEAST = re.compile(f"(.+?)_?>={_NUMBER}")
_AT_MOST = re.compile(f"(?:{_NUMBER}<=_?)?(.+?)_?<={_NUMBER}")


@dataclass(frozen=True)
class Threshold:
    """With no bounds, the column's values are the policy's levels."""

    column: str
    low: float | None = None
    high: float | None = None

    @classmethod
    def of(cls, folded: str) -> "Threshold":
        """From `masks`, `masks>=3`, `limit<=10` or `1<=limit<=10`."""
        if found := _AT_LEAST.fullmatch(folded):
            return cls(found[1], float(found[2]))
        if found := _AT_MOST.fullmatch(folded):
            return cls(found[2], float(found[1]) if found[1] else None, float(found[3]))
        return cls(folded)

    def __str__(self) -> str:
        if self.high is None:
            return self.column if self.low is None else f"{self.column}>={self.low:.15g}"
        return f"{'' if self.low is None else f'{self.low:.15g}<='}{self.column}<={self.high:.15g}"

    @property
    def bounded(self) -> bool:
        return self.low is not None or self.high is not None

    @property
    def name(self) -> str:
        if self.high is None:
            return self.column if self.low is None else f"{self.column}_{self.low:.15g}_or_more"
        if self.low is None or self.low <= 1 < self.high:
            return f"{self.column}_{self.high:.15g}_or_less"
        return f"{self.column}_{self.low:.15g}_to_{self.high:.15g}"

    def levels(self, table: Table, rows: pl.DataFrame) -> pl.Series:
        cells = rows[self.column]
        if not self.bounded:
            return cells
        if self.low is None and (cells == 0).any():
            raise InvalidInput(
                f"{table.source}: {table.headers[self.column]!r} has cells of 0. In the option "
                f"`policy_columns`, write 1<={self} if they mean no limit, or 0<={self} if they "
                "mean the strictest.",
                "policy_columns",
                str(self),
            )
        high = float("inf") if self.high is None else self.high
        return cells.is_between(self.low or 0, high).cast(pl.Float64)
