"""Which columns hold policies: on or off, at levels, or beside a flag for their scope."""

from dataclasses import dataclass, field

import polars as pl

from model.core.names import fold
from model.ingest.assembly.thresholds import Threshold
from model.ingest.common.note import listing
from model.ingest.dataset import Dataset
from model.ingest.meaning.kinds import counts_people
from model.ingest.options import ReadOptions
from model.ingest.reading.table import Table

_AGREEMENT = 0.95
"""Share of a flag's cells that follow its level. Trackers are coded by hand, with some slips."""
_SELDOM = 0.1
"""A policy's level changes in fewer of its rows than this, and a measurement in far more."""
_OTHERWISE = "To choose otherwise, name the policies in the option `policy_columns`."


@dataclass(frozen=True)
class PolicyColumns:
    policies: list[Threshold] = field(default_factory=list)
    flags: list[str] = field(default_factory=list)

    @property
    def used(self) -> set[str]:
        """The columns that are neither outcomes nor covariates."""
        return {*self.flags, *(policy.column for policy in self.policies)}


def policy_columns(
    table: Table,
    rows: pl.DataFrame,
    has_spans: bool,
    previous: Dataset | None,
    options: ReadOptions,
) -> PolicyColumns:
    """Among the observations. Thresholds add to the on/off columns; plain names replace them."""
    measures = rows.select(pl.col(pl.Float64))
    declared = [Threshold.of(each) for each in options.policy_columns or ()]
    chosen = [policy for policy in declared if policy.column in measures.columns]
    stored = {fold(name) for name in previous.policy_names} if previous else set()
    kept = [c for c in measures.columns if c in stored and Threshold(c) not in chosen]
    taken = {*options.cumulative, *options.kinds, *(previous.columns if previous else ())}
    free = measures.select(c for c in measures.columns if c not in taken and not counts_people(c))
    flags = _scope_flags(free)
    dosed = previous.policies.filter(pl.col("level") != 1)["policy"].unique() if previous else ()
    for column in set(kept) - {*flags.values(), *map(fold, dosed)}:
        table.refuse(
            ~table.cells[column].is_in([0.0, 1.0]),
            column,
            "{} is neither on nor off, but this column is stored as a policy. Correct it, or name "
            "the column in the option `policy_columns` if it holds levels.",
        )
    chosen += map(Threshold, kept)
    named = {policy.column for policy in chosen}
    flags = {flag: level for flag, level in flags.items() if flag not in named}
    others = [cells for cells in free if cells.name not in {*named, *flags} and cells.count()]
    found = [c.name for c in others if _is_binary(c) or c.name in flags.values()]
    open_to_more = options.policy_columns is None or (declared and all(p.bounded for p in declared))
    if found and open_to_more:
        if has_spans or (previous and not chosen):
            table.note("on_off", f"read {listing(found)} as covariates, not policies. {_OTHERWISE}")
        else:
            table.note("on_off", f"read {listing(found, shown=30)} as policies. {_OTHERWISE}")
            chosen += map(Threshold, found)
    if options.policy_columns is None and not has_spans:
        _note_levels(table, [c for c in others if c.name not in found])
    named = {policy.column for policy in chosen}
    return PolicyColumns(chosen, _left_out(table, [f for f in flags if flags[f] in named]))


def own_columns(table: Table, rows: pl.DataFrame, options: ReadOptions) -> list[Threshold]:
    """In a table of policies, every column of numbers is one, but for flags."""
    measures = rows.select(pl.col(pl.Float64))
    declared = [Threshold.of(each) for each in options.policy_columns or ()]
    chosen = [policy for policy in declared if policy.column in measures.columns]
    named = {policy.column for policy in chosen}
    flags = _left_out(table, [flag for flag in _scope_flags(measures) if flag not in named])
    return chosen + [Threshold(c) for c in measures.columns if c not in {*named, *flags}]


def _is_binary(cells: pl.Series) -> bool:
    return bool(cells.is_in([0.0, 1.0]).all())


def _scope_flags(measures: pl.DataFrame) -> dict[str, str]:
    """Each flag and its level. A flag is 0 or 1 where its level is on, and empty elsewhere."""
    flags = [cells for cells in measures if cells.has_nulls() and _is_binary(cells)]
    levels = [cells for cells in measures if (cells == cells.round()).all()] if flags else []
    found = {}
    for flag in flags:
        filled, scores = flag.is_not_null(), []
        for level in levels:
            on = (level > 0).fill_null(False)
            overlap = int((filled & on).sum()) / max(int((filled | on).sum()), 1)
            # Policies that came together differ only in their names, as C1_Flag and C2_Flag do.
            alike = next((n for n in range(20, 0, -1) if flag.name[:n] == level.name[:n]), 0)
            in_step = overlap >= _AGREEMENT or (not filled.any() and not on.any() and alike > 1)
            if in_step and level.name != flag.name and ((level == 0) & ~filled).any():
                scores.append((alike, overlap, level.name))
        if scores:
            found[flag.name] = max(scores)[-1]
    return found


def _left_out(table: Table, flags: list[str]) -> list[str]:
    if flags:
        table.note(
            "unused_columns",
            f"left out {listing(flags)}: each is filled in only where a policy is on, so it tells "
            "that policy's scope. A policy counts as on whatever its scope.",
        )
    return flags


def _note_levels(table: Table, columns: list[pl.Series]) -> None:
    steady = [c.name for c in columns if 0 < (c.diff() != 0).sum() < _SELDOM * len(c)]
    if steady:
        table.note(
            "on_off",
            f"read {listing(steady, shown=30)} as covariates, though they seldom change. If they "
            "are policies, name them in the option `policy_columns`, alone for a dose or with a "
            f"threshold, as in {steady[0]}>=2 or 1<={steady[0]}<=10.",
        )
