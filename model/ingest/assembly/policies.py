"""The policies table of a new version."""

from collections.abc import Sequence
from datetime import date, timedelta

import polars as pl

from model.core.errors import InvalidInput
from model.core.names import fold, lookalikes
from model.core.words import counted
from model.ingest.assembly.roster import Roster, encoded, enum_of
from model.ingest.assembly.slips import refuse_misspelt_policies
from model.ingest.assembly.span_rows import END, FOREVER, LEVEL, START, covering, merged, overlaid
from model.ingest.common import limits
from model.ingest.common.frames import labels, names_of, same_as_before
from model.ingest.common.note import first_few, listing
from model.ingest.dataset import Dataset
from model.ingest.reading.rows import is_on_off
from model.ingest.reading.table import ROW, Table


def policies_table(
    roster: Roster,
    table: Table | None,
    from_columns: Sequence[pl.DataFrame],
    stored: pl.DataFrame | None,
    until: date | None,
) -> pl.DataFrame:
    """What is `stored`, observed `until` that day, revised by new spans and on/off columns."""
    keys = [*roster.keys, "policy"]
    written = [*from_columns, *([table.cells] if table else [])]
    known = [] if stored is None else names_of(stored["policy"])
    enum = enum_of([rows["policy"] for rows in written], known, upper=False)
    limits.require(len(enum.categories), limits.MAX_POLICIES, "There are {} policies", "policies")
    if table:
        refuse_misspelt_policies(table, known, encoded(table.cells["policy"], enum))
    for one, other, *_ in lookalikes(enum.categories.to_list()):
        raise InvalidInput(
            f"{one!r} and {other!r} look like one policy written in two ways. Write it one way "
            "or, if they are two, give them names that differ more.",
            "policies",
            other,
        )

    def ready(rows: pl.DataFrame) -> pl.DataFrame:
        return rows.with_columns(encoded(rows["policy"], enum), END.fill_null(FOREVER))

    columns = {"policy": enum, "start": pl.Date(), "end": pl.Date(), "level": pl.Float64()}
    spans = roster.members.clear().hstack(pl.DataFrame(schema=columns))
    if stored is not None:
        spans = ready(stored)
    if table:
        rows = ready(roster.place(table))
        given = _without_conflict(table, rows, keys)
        kept = spans if until is None else _not_superseded(spans, given, keys, until)
        _refuse_swallowed(table, rows, given, kept, keys)
        before, spans = spans, overlaid(kept, given, keys)
        if stored is not None:
            _note_changes(table, before, spans, given, known)
    if from_columns:
        spans = overlaid(spans, ready(pl.concat(from_columns)), keys)
    return spans.with_columns(END.replace(FOREVER, None))


def refuse_given_twice(policies: Table, observations: Table) -> None:
    names = policies.columns if is_on_off(policies) else policies.cells["policy"].unique()
    measures = observations.cells.select(pl.col(pl.Float64)).columns
    for name in sorted(set(map(fold, names)) & set(measures)):
        raise InvalidInput(
            f"{name!r} is a policy in {policies.source} and a column of {observations.source}. "
            "Give it once: remove one, or leave the column out with the option `ignore`.",
            "policies",
            name,
        )


def note_held(observations: Table, previous: Dataset) -> None:
    if (observations.cells["date"] > previous.last).any():
        still_open = counted(previous.policies["end"].null_count(), "open span")
        observations.note(
            "policies_held",
            f"no policies came with the days after {previous.last}, so the stored ones run on "
            f"({still_open}). If any has begun or ended since, append the policies too.",
        )


def _without_conflict(table: Table, rows: pl.DataFrame, keys: list[str]) -> pl.DataFrame:
    spans = merged(rows, keys)
    clashes = spans.filter(same_as_before(keys) & (END.shift() >= START)).head(1)
    for day in clashes["start"]:
        both = rows.join(clashes, keys, "semi").filter(START.le(day), END.ge(day)).sort(ROW)
        raise table.error(
            both.unique("level", keep="first", maintain_order=True)[ROW].head(2).to_list(),
            "level",
            f"they give one policy two levels on {day}. End one span before the other starts.",
        )
    return spans


def _not_superseded(
    stored: pl.DataFrame, given: pl.DataFrame, keys: list[str], until: date
) -> pl.DataFrame:
    """A span replaces the one with its start. On the first new day, it continues an open one."""
    given = given.filter(LEVEL > 0)
    kept = stored.join(given, [*keys, "start"], "anti")
    successors = given.filter(START.eq(until + timedelta(1)))
    handed_over = kept.filter(END.eq(FOREVER), START.le(until)).join(successors, keys, "semi")
    return kept.update(handed_over.with_columns(end=until), on=[*keys, "start"])


def _refuse_swallowed(
    table: Table, rows: pl.DataFrame, given: pl.DataFrame, kept: pl.DataFrame, keys: list[str]
) -> None:
    """Merging would drop the end of a span that ends inside a stored one, or its later start."""
    around = covering(given.with_columns(day=END), kept, keys)
    given = given.hstack(around.rename(lambda column: f"stored_{column}"))
    lost = END.lt(pl.col("stored_end")) | START.gt(pl.col("stored_start"))
    swallowed = given.filter(lost, LEVEL > 0, LEVEL.eq(pl.col("stored_level"))).head(1)
    for start, end in swallowed.select("stored_start", "stored_end").rows():
        raise table.error(
            rows.join(swallowed, [*keys, "start"], "semi")[ROW].head(1).to_list(),
            "start",
            f"this span falls within the stored one {_period(start, end)}, and could repeat or "
            f"correct it. To change that one's end, give its start, {start}. To move its start, "
            "send the whole table with the option `replace`.",
        )


def _note_changes(
    table: Table, before: pl.DataFrame, after: pl.DataFrame, given: pl.DataFrame, known: list[str]
) -> None:
    gone = before.join(after, before.columns, "anti").sort(before.columns)
    unsent = before.join(after, before.columns, "semi").join(given, before.columns, "anti")
    message = (
        f"{counted(after.join(before, before.columns, 'anti').height, 'span')} new or revised."
    )
    if gone.height:
        were = [
            f"{policy} in {region} {_period(start, end)}"
            for region, (policy, start, end) in zip(
                labels(gone), gone["policy", "start", "end"].rows(), strict=True
            )
        ]
        message += f" They take the place of {listing(were)}."
    if unsent.height:
        message += (
            f" Kept {counted(unsent.height, 'stored span')} that the file does not have; "
            "the option `replace` would drop them."
        )
    table.note("appended", message, regions=first_few(labels(gone)))
    if new := [name for name in given["policy"].unique().sort() if name not in known]:
        table.note("new_policies", f"new policies: {listing(new)}.", policies=new)


def _period(start: date, end: date) -> str:
    return f"from {start} {'on' if end == FOREVER else f'to {end}'}"
