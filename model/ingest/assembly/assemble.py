"""The order in which a version's tables are put together."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property

import polars as pl

from model.core.errors import InvalidInput
from model.core.names import fold
from model.ingest.assembly import observations as series
from model.ingest.assembly import on_off, steps
from model.ingest.assembly.duplicates import distinct
from model.ingest.assembly.places import flows_table, regions_table
from model.ingest.assembly.policies import policies_table
from model.ingest.assembly.roster import Roster
from model.ingest.dataset import PLACE, STEP_DAYS, Dataset, Step
from model.ingest.frames import has_numbers, labels
from model.ingest.note import Note, counted, first_few, listing
from model.ingest.options import ReadOptions, TableName
from model.ingest.reading.rows import is_on_off
from model.ingest.reading.table import Table


@dataclass(frozen=True, eq=False)
class Assembly:
    """Typed tables, and the version that they add to if there is one."""

    tables: Mapping[TableName, Table]
    previous: Dataset | None
    options: ReadOptions

    def dataset(self) -> Dataset:
        roster, observed = self._roster, self.tables.get("observations")
        observations, totals = self._observations()
        policies = self._policies()
        regions = regions_table(
            roster, self.tables.get("regions"), self._stored("regions"), observed
        )
        flows = flows_table(roster, self.tables.get("flows"), self._stored("flows"))

        final = Roster.of(roster.keys, [observations.select(roster.keys).unique()])
        notes = [note for table in self.tables.values() for note in table.notes]
        if (final.members.schema, len(final.members)) != (roster.members.schema, len(regions)):
            notes += _unobserved(labels(regions.filter(~final.has(regions))))
            observations, totals, policies, regions, flows = map(
                final.keep, (observations, totals, policies, regions, flows)
            )
        traits = regions.drop(*roster.keys, "name", *PLACE)
        empty = [cells.name for cells in traits if not cells.count()]
        return Dataset(
            observations,
            policies,
            regions.drop(empty),
            flows,
            self._step,
            totals,
            self.options,
            tuple(notes),
        )

    @cached_property
    def _roster(self) -> Roster:
        observed = self.tables.get("observations")
        keys = ["system", "region"] if observed and "system" in observed.columns else ["region"]
        if self.previous:
            keys = self.previous.keys
            if observed:
                observed.require(keys)
        frames = [
            self.tables[name].cells for name in ("observations", "regions") if name in self.tables
        ]
        return Roster.of(keys, frames, self.previous.regions if self.previous else None)

    def _earlier(self, name: TableName) -> Dataset | None:
        return None if name in self.options.replace else self.previous

    def _stored(self, name: TableName) -> pl.DataFrame | None:
        earlier = self._earlier(name)
        return self._roster.keep(getattr(earlier, name)) if earlier else None

    @cached_property
    def _rows(self) -> pl.DataFrame:
        """The new observations, still with their on/off columns, and dated as they were."""
        table = self.tables["observations"]
        rows = distinct(table, self._roster.place(table), [*self._roster.keys, "date"])
        return rows.filter(has_numbers(rows))

    @cached_property
    def _step(self) -> Step:
        earlier = self._earlier("observations")
        if earlier:
            return earlier.step
        return steps.step_of(self.tables["observations"], self._rows, self._roster.keys)

    def _by_last_day(self, rows: pl.DataFrame) -> pl.DataFrame:
        return rows.with_columns(pl.col("date") + self._shift)

    @property
    def _shift(self) -> timedelta:
        return timedelta(self.options.days_to_last(self._step_days))

    @property
    def _step_days(self) -> int:
        return STEP_DAYS[self._step]

    @cached_property
    def _policy_columns(self) -> list[str]:
        table, policies = self.tables.get("observations"), self.tables.get("policies")
        if not table:
            return []
        has_spans = bool(policies and policies.cells.height)
        return on_off.policy_columns(table, has_spans, self.previous, self.options)

    def _observations(self) -> tuple[pl.DataFrame, pl.DataFrame]:
        """The counts, and the running totals that some of them come from."""
        roster, earlier = self._roster, self._earlier("observations")
        if earlier and "observations" not in self.tables:
            return roster.keep(earlier.observations), roster.keep(earlier.totals)
        table, keys = self.tables["observations"], roster.keys
        reported = series.without_empty(self._by_last_day(self._rows).drop(self._policy_columns))
        if self._step == "week":
            steps.require_one_weekday(table, earlier.last - self._shift if earlier else None)
        steps.require_one_period(table, earlier)
        if earlier:
            steps.require_same_step(table, reported, earlier)
            stored = roster.keep(series.as_reported(earlier))
            reported = series.appended(table, stored, reported, keys, self.options)
        series.refuse_lookalikes(table, reported)
        cumulative = sorted(set(self.options.cumulative) & set(reported.columns))
        totals = series.without_empty(reported.select(*keys, "date", *cumulative))
        return series.counts_of(table, reported, cumulative, keys, self._step_days), totals

    def _policies(self) -> pl.DataFrame:
        roster, table = self._roster, self.tables.get("policies")
        from_columns = []
        if self._policy_columns:
            from_columns += self._spans(
                self.tables["observations"], self._rows, self._policy_columns
            )
        if table and is_on_off(table):
            rows = distinct(table, roster.place(table), [*roster.keys, "date"])
            from_columns += self._spans(table, rows, rows.select(pl.col(pl.Float64)).columns)
        elif not (table or from_columns or self.previous):
            raise InvalidInput(
                "There are no policies. Add a policies table with the columns region, policy, "
                "start and end, or a column of 0 and 1 for each policy to the observations.",
                "policies",
            )
        if table and "observations" in self.tables:
            _refuse_given_twice(table, self.tables["observations"])
        if self.previous and not (table or from_columns) and "observations" in self.tables:
            _note_held(self.tables["observations"], self.previous)
        spans = table if table and not is_on_off(table) else None
        until = self.previous.last if self.previous else None
        return policies_table(roster, spans, from_columns, self._stored("policies"), until)

    def _spans(self, table: Table, rows: pl.DataFrame, columns: list[str]) -> list[pl.DataFrame]:
        keys, earlier = self._roster.keys, self._earlier("policies")
        weekly = self._step == "week" and rows["date"].dt.weekday().n_unique() == 1
        until = {}
        if earlier:
            last = earlier.observations.group_by(keys).agg(until=pl.col("date").max())
            until = dict.fromkeys(map(fold, earlier.policy_names), self._roster.keep(last))
        rows = self._by_last_day(rows) if weekly else rows
        return [
            on_off.spans_of(table, rows, column, keys, 7 if weekly else 1, until.get(column))
            for column in columns
        ]


def _refuse_given_twice(policies: Table, observations: Table) -> None:
    names = policies.columns if is_on_off(policies) else policies.cells["policy"].unique()
    measures = observations.cells.select(pl.col(pl.Float64)).columns
    for name in sorted(set(map(fold, names)) & set(measures)):
        raise InvalidInput(
            f"{name!r} is a policy in {policies.source} and a column of {observations.source}. "
            "Give it once: remove one, or leave the column out with the option `ignore`.",
            "policies",
            name,
        )


def _note_held(observations: Table, previous: Dataset) -> None:
    if (observations.cells["date"] > previous.last).any():
        still_open = counted(previous.policies["end"].null_count(), "open span")
        observations.note(
            "policies_held",
            f"no policies came with the days after {previous.last}, so the stored ones run on "
            f"({still_open}). If any has begun or ended since, append the policies too.",
        )


def _unobserved(regions: list[str]) -> list[Note]:
    message = f"No observations for {listing(regions)}: left out, with any policies and flows."
    return [Note(kind="unobserved", message=message, regions=first_few(regions))] if regions else []
