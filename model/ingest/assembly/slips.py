"""Slips of the pen in dates and names, each refused or noted with its cell."""

import re
from collections.abc import Iterator, Mapping
from datetime import date

import polars as pl

from model.core.grid import TimeGrid
from model.core.names import fold, lookalikes
from model.ingest.assembly.roster import encoded
from model.ingest.common import limits
from model.ingest.common.frames import names_of, steps_of
from model.ingest.common.note import listing
from model.ingest.reading.table import ROW, Table

_LONGEST_SILENCE = 366
"""Days with no observation at all, past which a date is taken for a slip of the pen."""
_SILENT_STEPS = 10
"""The same for long steps, since a survey may skip some years."""
_FEW_DATES = 3
"""More dates than this on their own are a period of their own, such as a later season."""
_SHORTEST_WORD = 4
"""Shorter words that differ in a letter are meant to, as in `tier a` and `tier b`."""


def refuse_stray_dates(table: Table, rows: pl.DataFrame, grid: TimeGrid, keys: list[str]) -> None:
    """`rows` are all the observations, stored and new, and the table's dates are last days."""
    days = rows["date"].unique().sort()
    if len(days) < 2:
        return
    apart = pl.Series(steps_of(days, grid)).diff().fill_null(0)
    what = f"{table.source} runs from {days[0]} to {days[-1]}, {{}} {grid.step}s"
    limits.require(int(apart.sum()) + 1, limits.MAX_STEPS, what, table.name)
    dates = table.cells["date"]

    def around_the_middle(silence: int) -> pl.Series:
        period = (apart > silence).cum_sum()
        return days.filter(period == period[len(days) // 2])

    main = around_the_middle(max(grid.steps_in(_LONGEST_SILENCE), _SILENT_STEPS))
    table.refuse(
        dates.is_in(days.implode()) & ~dates.is_between(main[0], main[-1]),
        "date",
        f"{{}} is over a year away from the rest, which run from {main[0]} to {main[-1]}. "
        "Correct its year, or remove the row.",
    )
    main = around_the_middle(2)
    alone = rows.filter(~pl.col("date").is_between(main[0], main[-1]))
    if grid.step == "year" or not 0 < len(days) - len(main) <= min(_FEW_DATES, len(main) // 2):
        return
    first, last = (
        grid.date_of(grid.step_holding(main[end]) + by) for end, by in ((0, -1), (-1, 1))
    )
    for years in (-1, 1):
        moved = alone.select(*keys, written="date", date=pl.col("date").dt.offset_by(f"{years}y"))
        fits = moved.filter(pl.col("date").is_between(first, last))
        for written, meant in fits.join(rows, [*keys, "date"], "anti")["written", "date"].rows():
            table.refuse(
                dates == written,
                "date",
                f"{{}} stands apart from the rest, which run from {main[0]} to {main[-1]} and lack "
                f"{meant}. Correct its year, or remove the row.",
            )


def refuse_misspelt_regions(table: Table, rows: pl.DataFrame) -> None:
    """`Sao Tome` and `São Tomé`, or `Wayn` and `Wayne`, never on one date, are one region."""
    dates = rows.select("region", "date")
    dates = dates.unique() if "system" in rows.columns else dates
    uses = dict(dates["region"].value_counts().rows())
    complete = dates["date"].n_unique()
    for odd, usual in _alike({name: count for name, count in uses.items() if count < complete}):
        if dates.filter(pl.col("region").is_in([odd, usual]))["date"].is_unique().all():
            _refuse(table, "region", odd, usual, rows["region"])


def refuse_misspelt_policies(table: Table, known: list[str], policies: pl.Series) -> None:
    """`policies` is the table's column as an enum, and `known` the stored policies."""
    uses = dict(policies.value_counts().rows()) | dict.fromkeys(known, 2 * len(policies))
    for odd, usual in _alike(uses):
        if odd not in known:
            _refuse(table, "policy", odd, usual, policies)


def _refuse(table: Table, column: str, odd: str, usual: str, names: pl.Series) -> None:
    written = encoded(table.cells[column], pl.Enum(names_of(names)))
    for name, other in ((odd, usual), (usual, odd)):
        table.refuse(
            written == name,
            column,
            f"{{}} and {other!r} look like one {column} written in two ways. Write it one way or, "
            "if they are two, give them names that differ more.",
        )


def _alike(uses: Mapping[str, int]) -> Iterator[tuple[str, str]]:
    """Pairs of a name and a commoner one that differs in accents, punctuation or one letter."""
    ranked = sorted(uses, key=lambda name: (-uses[name], name))
    for usual, *others in lookalikes(ranked):
        yield from ((odd, usual) for odd in others)
    seen: dict[str, str] = {}
    for name in ranked:
        for shortened in _less_a_letter(fold(name)):
            if 2 * uses[name] <= uses[usual := seen.setdefault(shortened, name)]:
                yield name, usual


def _less_a_letter(name: str) -> list[str]:
    """Two names share one of these if a letter was dropped, added, changed or moved."""
    words = re.finditer(rf"[^\W\d_]{{{_SHORTEST_WORD},}}", name)
    return [name, *(name[:at] + name[at + 1 :] for word in words for at in range(*word.span()))]


def note_unobserved_spans(table: Table, first: date, last: date) -> None:
    """Spans may lie outside the observations, but a mistyped year puts them there too."""
    start, end = pl.col("start"), pl.col("end")
    year_late = (end > last) & end.dt.offset_by("-1y").is_between(start, last)
    year_early = (start < first) & start.dt.offset_by("1y").is_between(first, end.fill_null(last))
    outside = (start > last) | (end < first)
    # Where many spans reach past the observations, the calendar is simply the longer of the two.
    rare = [odd & (10 * odd.sum() <= pl.len() + 10) for odd in (year_late, year_early)]
    rows = table.cells.filter(pl.any_horizontal(outside, *rare))
    if rows.height:
        spans = [
            f"row {n} ({a} to {b or 'no end'})" for n, a, b in rows[ROW, "start", "end"].rows()
        ]
        table.note(
            "span_outside",
            f"the observations run from {first} to {last}, so check the years of {listing(spans)}.",
        )
