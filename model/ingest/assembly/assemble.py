"""The order in which a version's tables are put together."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import polars as pl

from model.core.errors import InvalidInput
from model.core.grid import TimeGrid
from model.core.names import fold
from model.core.words import as_written
from model.ingest.assembly import levels, on_off, slips, steps
from model.ingest.assembly import observations as series
from model.ingest.assembly.duplicates import distinct
from model.ingest.assembly.places import fixed_of, flows_table, for_each_member, regions_table
from model.ingest.assembly.policies import note_held, policies_table, refuse_given_twice
from model.ingest.assembly.roster import Roster
from model.ingest.assembly.thresholds import Threshold
from model.ingest.common.frames import has_numbers, labels, last_days
from model.ingest.common.note import Note, first_few, listing
from model.ingest.dataset import PLACE, Dataset
from model.ingest.meaning.groups import groups_of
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
        regions = regions_table(
            roster, self.tables.get("regions"), self._stored("regions"), observed, self._fixed
        )
        groups, moves = groups_of(regions), self.tables.get("flows")
        policies = self._policies(groups, observations["date"])
        flows = flows_table(roster, moves and for_each_member(moves, groups), self._stored("flows"))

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
            self._grid.step,
            totals,
            self.options,
            tuple(notes),
            self._spellings(observations.columns[len(roster.keys) + 1 :]),
        )

    def _spellings(self, columns: list[str]) -> dict[str, str]:
        found = dict(self.previous.spellings) if self.previous else {}
        # Where every header is in capitals, they mark no abbreviation.
        if (table := self.tables.get("observations")) and not "".join(table.header_row).isupper():
            for column in columns:
                said = as_written(table.headers.get(column, ""))
                if fold(said) == column and said != said.lower():
                    found[column] = said
        return found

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
    def _as_dated(self) -> pl.DataFrame:
        """The new observations, still with their on/off columns, and dated as they were."""
        table = self.tables["observations"]
        return distinct(table, self._roster.place(table), [*self._roster.keys, "date"])

    @cached_property
    def _fixed(self) -> pl.DataFrame | None:
        if not (table := self.tables.get("observations")):
            return None
        return fixed_of(table, self._as_dated, self._roster.keys, self.previous, self.options)

    @cached_property
    def _measured(self) -> pl.DataFrame:
        fixed = [] if self._fixed is None else self._fixed.columns[len(self._roster.keys) :]
        rows = self._as_dated.drop(fixed).select(pl.exclude(pl.String))
        return rows.filter(has_numbers(rows))

    @cached_property
    def _grid(self) -> TimeGrid:
        if earlier := self._earlier("observations"):
            return earlier.grid
        table, keys = self.tables["observations"], self._roster.keys
        return steps.grid_of(table, self._measured, keys, self.options)

    @cached_property
    def sent(self) -> Table | None:
        """The new observations' table, with each row dated by its step's last day."""
        if not (table := self.tables.get("observations")):
            return None
        if earlier := self._earlier("observations"):
            steps.require_same_step(table, self._measured, earlier)
        if self._grid.step == "week":
            steps.require_one_weekday(table, self._grid, self.options)
        dates = steps.dated_by_last_day(table, self._grid, self._roster.keys)
        return replace(table, cells=table.cells.with_columns(dates))

    @cached_property
    def _policy_columns(self) -> levels.PolicyColumns:
        table, policies = self.tables.get("observations"), self.tables.get("policies")
        if not table:
            return levels.PolicyColumns()
        has_spans = bool(policies and policies.cells.height)
        return levels.policy_columns(table, self._measured, has_spans, self.previous, self.options)

    def _observations(self) -> tuple[pl.DataFrame, pl.DataFrame]:
        """The counts, and the running totals that some of them come from."""
        roster, earlier, table = self._roster, self._earlier("observations"), self.sent
        if not table:
            assert earlier
            return roster.keep(earlier.observations), roster.keep(earlier.totals)
        keys, rows = roster.keys, self._measured.drop(self._policy_columns.used)
        reported = series.without_empty(rows.with_columns(last_days(rows["date"], self._grid)))
        if earlier:
            stored = roster.keep(series.as_reported(earlier))
            gone = set(map(fold, self.options.leave_out))
            dropped = [name for name in stored["region"].unique() if fold(name) in gone]
            stored = stored.filter(~pl.col("region").is_in(dropped))
            reported = series.appended(table, stored, reported, keys, self.options)
        slips.refuse_stray_dates(table, reported, self._grid, keys)
        slips.refuse_misspelt_regions(table, reported)
        cumulative = sorted(set(self.options.cumulative) & set(reported.columns))
        totals = series.without_empty(reported.select(*keys, "date", *cumulative))
        return series.counts_of(table, reported, cumulative, keys, self._grid), totals

    def _policies(self, groups: Mapping[str, tuple[str, ...]], dates: pl.Series) -> pl.DataFrame:
        roster, table = self._roster, self.tables.get("policies")
        table = table and for_each_member(table, groups)
        observed, from_columns = self.tables.get("observations"), []
        if observed and (chosen := self._policy_columns.policies):
            rows = self._as_dated.filter(pl.col("date").is_in(self._measured["date"].implode()))
            from_columns += self._spans(observed, rows, chosen, self._grid)
        if table and is_on_off(table):
            rows = distinct(table, roster.place(table), [*roster.keys, "date"])
            chosen = levels.own_columns(table, rows, self.options)
            grid = steps.of_policies(table, self._grid, self.options)
            from_columns += self._spans(table, rows, chosen, grid)
        elif not (table or from_columns or self.previous):
            raise InvalidInput(
                "There are no policies. Add a policies table with the columns region, policy, "
                "start and end, or a column of 0 and 1 for each policy to the observations. Name "
                "a column of levels in the option `policy_columns`.",
                "policies",
            )
        if table and observed:
            refuse_given_twice(table, observed)
        if self.previous and not (table or from_columns) and self.sent:
            note_held(self.sent, self.previous)
        spans = table if table and not is_on_off(table) else None
        if spans:
            first = self._grid.first_date_in(self._grid.step_holding(dates.sort()[0]))
            slips.note_unobserved_spans(spans, first, dates.sort()[-1])
        until = self.previous.last if self.previous else None
        return policies_table(roster, spans, from_columns, self._stored("policies"), until)

    def _spans(
        self, table: Table, rows: pl.DataFrame, policies: list[Threshold], grid: TimeGrid
    ) -> list[pl.DataFrame]:
        keys, earlier = self._roster.keys, self._earlier("policies")
        until = {}
        if earlier:
            last = earlier.observations.group_by(keys).agg(until=pl.col("date").max())
            until = dict.fromkeys(map(fold, earlier.policy_names), self._roster.keep(last))
        rows = rows.with_columns(last_days(rows["date"], grid))
        return [
            on_off.spans_of(table, rows, policy, keys, grid, until.get(policy.name))
            for policy in policies
        ]


def _unobserved(regions: list[str]) -> list[Note]:
    message = f"No observations for {listing(regions)}: left out, with any policies and flows."
    return [Note(kind="unobserved", message=message, regions=first_few(regions))] if regions else []
