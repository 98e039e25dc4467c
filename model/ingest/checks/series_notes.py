"""What a user should know about one column: its gaps, its faults, and what was mended."""

from collections.abc import Iterator

import numpy as np

from model.core.words import counted
from model.ingest.common.limits import EVERYONE
from model.ingest.common.note import LISTED, Note, about, first_few, listing
from model.ingest.dataset import Dataset
from model.ingest.meaning.kinds import counts_people
from model.ingest.reading.numbers import strays

_IF_TRUE = " To keep such values as they are, name the column in the option `as_reported`."
_MENDED = {
    "missing_code": "taken for a code for a missing value, and treated as unknown",
    "zero": "empty, and read as zero, since the column is often 1 but never 0",
    "stopped_reporting": "of zero where many were expected, as when reporting stops, and treated "
    "as unknown",
    "incomplete": "at the end far below the trend, as when reports are still coming in, and "
    "treated as unknown",
    "spread": "shared out evenly from a report that covers the gap before it, such as a weekly sum",
}

BACKLOG_RATIO = 3.5
"""Beyond any weekday's usual share, and about a Monday that follows an unreported weekend."""
BACKLOG_LEAST = 50
"""Smaller counts reach that ratio by chance."""


def series_notes(dataset: Dataset, column: str, regions: list[str]) -> Iterator[Note]:
    panel = dataset.panel
    values = panel.values[:, :, panel.columns.index(column)]
    reported = dataset.reported[:, :, panel.columns.index(column)]
    missing = np.isnan(reported)
    filled = np.nan_to_num(values)

    def note(
        kind: str, where: np.ndarray, rank: np.ndarray, says: str, fix: str = ""
    ) -> Iterator[Note]:
        """A note on the cells in `where`, those of highest `rank` first."""
        cells = np.flatnonzero(where)
        if not len(cells):
            return
        step, region = np.divmod(
            cells[np.argsort(-rank.flat[cells], kind="stable")[:LISTED]], len(regions)
        )
        examples = [
            f"{regions[r]}{'' if missing[s, r] else f' {reported[s, r]:.7g}'} on {panel.date_of(s)}"
            for s, r in zip(step, region, strict=True)
        ]
        concerned = [*region, *np.flatnonzero(where.any(axis=0))[:LISTED]]
        yield Note(
            kind=kind,
            message=f"{column}: {counted(len(cells), 'value')} {says}: "
            f"{listing(examples, len(cells))}.{fix}",
            column=column,
            regions=first_few(regions[r] for r in concerned),
            dates=tuple(sorted({panel.date_of(s) for s in step})),
        )

    for mend in dataset.mends:
        if mend.column == column:
            yield from note(
                mend.fault, mend.cells, np.nan_to_num(reported), _MENDED[mend.fault], _IF_TRUE
            )
    gaps = missing & np.isnan(values)
    no_zeros = gaps.any() and np.nanmin(reported) == 1
    yield from note(
        "gap",
        gaps,
        filled,
        "missing, and treated as unknown, never as zero",
        " No cell says 0. If an empty one means that, use the option `blank_is_zero`."
        * int(no_zeros),
    )
    ceiling = np.nan_to_num(panel.population, nan=EVERYONE)
    yield from note(
        "stray",
        strays(np.abs(values), ceiling),
        filled,
        "beyond the population and far out of scale with the rest, but kept",
    )
    if dataset.kinds.get(column) != "count":
        return
    yield from note(
        "revision", filled < 0, -filled, "below zero, kept as a revision of earlier counts"
    )
    usual, week_off = _usual(filled, np.isfinite(values))
    backlog = (filled >= BACKLOG_LEAST) & (filled > BACKLOG_RATIO * usual) & (filled > 2 * week_off)
    yield from note(
        "backlog",
        backlog,
        filled - usual,
        "far above those around, as when a backlog is reported at once",
    )
    if column == next(filter(counts_people, panel.columns), None) and (
        quiet := [regions[r] for r in np.flatnonzero(~(filled > 0).any(axis=0))]
    ):
        yield about("no_cases", quiet, f"No {column} in {{}}, so no effect can be told there.")


def _usual(values: np.ndarray, known: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The mean of the seven steps on either side, and the larger of the two seventh ones.

    The second keeps a catch-up that comes every Monday from counting as a backlog.
    """
    steps = len(values)
    padded, present = (np.pad(each, ((7, 7), (0, 0))) for each in (values.clip(0), known))
    around = [slice(start, start + steps) for start in range(15) if start != 7]
    total, count = np.zeros_like(values), np.zeros_like(values)
    for shift in around:
        total += padded[shift]
        count += present[shift]
    return total / np.where(count, count, np.nan), np.maximum(padded[around[0]], padded[around[-1]])
