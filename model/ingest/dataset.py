"""A dataset as canonical tables, and the panel that they come to."""

from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from typing import cast

import numpy as np
import polars as pl

from model.core.axes import Index, Values
from model.core.grid import Step, TimeGrid
from model.core.outcome import Kind
from model.core.panel import Flows, Panel
from model.core.spans import Spans
from model.ingest.common.frames import days_of, names_of, steps_of
from model.ingest.common.note import Note
from model.ingest.meaning.digest import digest_of
from model.ingest.meaning.groups import groups_of
from model.ingest.meaning.kinds import inferred_kind
from model.ingest.meaning.totals import looks_cumulative
from model.ingest.mending.codes import missing_codes
from model.ingest.mending.mend import Mend, Mended, mended
from model.ingest.options import ReadOptions

PLACE = ("population", "lat", "lon")
"""Numeric columns of `regions` that are not traits."""


@dataclass(frozen=True, eq=False)
class Dataset:
    """Tidy tables, each sorted by its leading columns, with `system` first in a cohort.

    Systems, regions and policies are enums in the order of their folded names. Numbers in the names
    of systems and regions are compared by their size.
    """

    observations: pl.DataFrame
    """`region`, `date`, then numbers by name. No row is wholly empty."""
    policies: pl.DataFrame
    """`region`, `policy`, `start`, `end`, `level`. Spans are merged."""
    regions: pl.DataFrame
    """`region`, `name`, `population`, `lat`, `lon`, then traits and groups. A row for each."""
    flows: pl.DataFrame
    """`origin`, `destination`, `date` where they are dated, `weight`."""
    step: Step
    totals: pl.DataFrame
    """Cumulative columns as they were reported, which appended totals continue from."""
    options: ReadOptions = field(default_factory=ReadOptions)
    reading_notes: tuple[Note, ...] = ()
    spellings: dict[str, str] = field(default_factory=dict)
    """Of the columns whose headers have capitals to keep, such as `GDP growth`."""

    @property
    def keys(self) -> list[str]:
        """The columns that name a region."""
        return ["system", "region"] if "system" in self.regions.columns else ["region"]

    @property
    def columns(self) -> list[str]:
        return self.observations.columns[len(self.keys) + 1 :]

    @property
    def policy_names(self) -> list[str]:
        return names_of(self.policies["policy"])

    @cached_property
    def grid(self) -> TimeGrid:
        return TimeGrid(self.step, self.first)

    @cached_property
    def first(self) -> date:
        return cast(date, self.observations["date"].min())

    @cached_property
    def last(self) -> date:
        return cast(date, self.observations["date"].max())

    @property
    def begins(self) -> date:
        """The first day observed, which in weekly data is six days before the first date."""
        return self.grid.first_date_in(0)

    @cached_property
    def kinds(self) -> dict[str, Kind]:
        """Of the columns whose kind was declared, or is settled by the data."""
        declared = dict.fromkeys(self.options.cumulative, "count") | self.options.kinds
        population, cohort = self.regions["population"].to_numpy(), "system" in self.keys
        found = {
            column: declared.get(column)
            or inferred_kind(column, self.values[..., at], population, self.grid, cohort)
            for at, column in enumerate(self.columns)
        }
        return {column: cast(Kind, kind) for column, kind in found.items() if kind}

    @cached_property
    def running_totals(self) -> tuple[str, ...]:
        """Columns that look cumulative, and that no option declares one way or the other."""
        # Over the years, wages and prices hardly ever fall either.
        kinds = self.kinds if self.grid.by_month else self.options.kinds
        levels = [column for column, kind in kinds.items() if kind != "count"]
        declared = {*self.options.cumulative, *self.options.not_cumulative, *levels}
        undeclared = [column for column in self.columns if column not in declared]
        return tuple(c for c in undeclared if looks_cumulative(self.observations, c, self.keys))

    @cached_property
    def groups(self) -> dict[str, tuple[str, ...]]:
        return groups_of(self.regions)

    @property
    def steps(self) -> int:
        return self.grid.step_of(self.last) + 1

    @cached_property
    def digest(self) -> str:
        """A hash of the content, blind to how the files were saved.

        It covers policies on the observed days only, since on/off columns can tell of no others.
        A text that every region shares, such as the source, is no part of it.
        """
        spans = self.policies.with_columns(
            pl.col("policy").cast(pl.String),
            pl.max_horizontal("start", pl.lit(self.begins)).alias("start"),
            pl.min_horizontal("end", pl.lit(self.last)).alias("end"),
        ).filter(pl.col("start") <= pl.col("end"))
        texts = self.regions.select(pl.col(pl.String)).drop("name")
        regions = self.regions.drop(cells.name for cells in texts if cells.n_unique() == 1)
        return digest_of([self.observations, spans, regions, self.flows])

    @cached_property
    def panel(self) -> Mended:
        return mended(self._panel_as_reported(), self.options.as_reported)

    @property
    def mends(self) -> list[Mend]:
        """Where the panel differs from what was reported."""
        coded = [Mend("missing_code", column, cells) for column, cells in self._coded.items()]
        return coded + self.panel.mends

    def _panel_as_reported(self) -> Panel:
        trait_names = self.regions.select(pl.col(pl.Float64)).drop(PLACE).columns
        traits = np.array([self.regions[name].to_numpy() for name in trait_names], np.float32)
        return Panel(
            first=self.first,
            step=self.step,
            regions=tuple(self.regions["region"]),
            columns=tuple(self.columns),
            values=self.values,
            policies=tuple(self.policy_names),
            spans=self._spans(),
            flows=self._flows(),
            population=self.regions["population"].to_numpy().astype(np.float32),
            trait_names=tuple(trait_names),
            traits=traits.reshape(len(trait_names), self.regions.height).T,
            systems=tuple(self.regions["system"]) if "system" in self.keys else None,
            running_totals=self.running_totals,
            labels=dict(self.regions.select("region", "name").drop_nulls().iter_rows()),
            kinds=self.kinds,
            groups=self.groups,
            spellings=self.spellings,
        )

    @cached_property
    def _coded(self) -> dict[str, np.ndarray]:
        checked = [column for column in self.columns if column not in self.options.as_reported]
        found = {c: missing_codes(self.reported[..., self.columns.index(c)]) for c in checked}
        return {column: cells for column, cells in found.items() if cells.any()}

    @cached_property
    def values(self) -> Values:
        """What was reported, without the codes for missing values."""
        values = self.reported.copy() if self._coded else self.reported
        for column, cells in self._coded.items():
            values[cells, self.columns.index(column)] = np.nan
        return values

    @cached_property
    def reported(self) -> Values:
        """The observations as an array, before anything is mended."""
        rows = self.observations
        values = np.full((self.steps, self.regions.height, len(self.columns)), np.nan, np.float32)
        step = steps_of(rows["date"], self.grid)
        values[step, self._positions(rows, "region")] = rows.select(self.columns).to_numpy()
        return values

    def _spans(self) -> Spans:
        rows = self.policies
        return Spans(
            region=self._positions(rows, "region"),
            policy=_codes(rows["policy"]),
            start=days_of(rows["start"], self.grid),
            end=days_of(rows["end"], self.grid),
            level=rows["level"].to_numpy().astype(np.float32),
        )

    def _flows(self) -> Flows:
        rows, dated = self.flows, "date" in self.flows.columns
        steps = self.steps if dated else 1
        day = days_of(rows["date"], self.grid) if dated else np.zeros(rows.height, np.int64)
        step = self.grid.holding(day)
        inside = (step >= 0) & (step < steps)
        dates = pl.Series(day[inside]).unique().to_numpy()
        dates_in_step = np.bincount(self.grid.holding(dates), minlength=steps)

        count, weight = self.regions.height, rows["weight"].to_numpy()
        origin, destination = self._positions(rows, "origin"), self._positions(rows, "destination")
        kept = inside & (origin != destination) & (weight > 0)
        pair = (destination * count + origin)[kept]
        if not len(pair):
            return Flows.none()
        # The rows of a pair stand together, so only the first of each needs sorting.
        begins = np.concatenate([[True], pair[1:] != pair[:-1]])
        pairs, edge = np.unique(pair[begins], return_inverse=True)
        total = np.zeros((steps, len(pairs)), np.float32)
        cell = step[kept] * len(pairs) + edge[np.cumsum(begins) - 1]
        np.add.at(total.reshape(-1), cell, weight[kept].astype(np.float32))
        total /= np.where(dates_in_step, dates_in_step, np.nan).astype(np.float32)[:, None]
        return Flows(pairs % count, pairs // count, total, dated)

    def _positions(self, rows: pl.DataFrame, column: str) -> Index:
        """Where the regions named in `column` stand in the panel."""
        if "system" not in self.keys:
            return _codes(rows[column])
        known = _codes(self.regions["system"]) << 32 | _codes(self.regions["region"])
        return np.asarray(known.searchsorted(_codes(rows["system"]) << 32 | _codes(rows[column])))


def _codes(names: pl.Series) -> Index:
    return names.to_physical().to_numpy().astype(np.int64)
