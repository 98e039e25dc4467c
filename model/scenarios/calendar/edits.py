"""What each edit does to a calendar in days."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import reduce

import numpy as np

from model.core.axes import Index
from model.core.grid import TimeGrid
from model.core.spans import OPEN, Spans
from model.scenarios.calendar.operations import Add, Edit, Remove, Reorder, Scale, Shift, Swap
from model.scenarios.calendar.steps import first_step, last_step, whole_steps
from model.scenarios.calendar.target import Target, target_of
from model.scenarios.calendar.timeline import Timeline
from model.scenarios.calendar.track import Track
from model.scenarios.data.record import Record

_HIGHEST = 1e30
"""Keeps a level finite in float32, however often it is scaled."""


class Draft:
    """The calendar as the edits leave it, applied in order."""

    def __init__(self, record: Record, edits: Sequence[Edit], field: str = "edits") -> None:
        self._record = record
        self.field = field
        self.edits = [(e, target_of(e, record, f"{field}.{n}")) for n, e in enumerate(edits)]
        self.named = {policy for _, target in self.edits for policy in target.named}
        self.timeline = record.days
        for edit, target in self.edits:
            self.timeline = self._after(edit, target, self.timeline)

    def stages(self) -> Iterator[tuple[Edit, Target, Timeline, Timeline]]:
        """Each edit, with the calendar before and after it. Worked out anew, to spare memory."""
        before = self._record.days
        for number, (edit, target) in enumerate(self.edits, 1):
            is_last = number == len(self.edits)
            after = self.timeline if is_last else self._after(edit, target, before)
            yield edit, target, before, after
            before = after

    def _after(self, edit: Edit, target: Target, before: Timeline) -> Timeline:
        tracks = [before.tracks[policy] for policy in target.policies]
        return before.with_tracks(_edited(edit, target, tracks, self._record))


def _edited(edit: Edit, target: Target, tracks: list[Track], record: Record) -> Iterator[Track]:
    """An assumption or a rule leaves the calendar as it is: the model solves those."""
    match edit:
        case Remove():
            for track in tracks:
                yield track.painted(target.block(track.policy, 0))
        case Add():
            [track] = tracks
            block = target.block(track.policy, edit.level or record.usual_level[track.policy])
            yield track.painted(block, only_where_off=edit.level is None)
        case Scale():
            for track in tracks:
                spans = target.covered(track)
                level = np.minimum(spans.level * edit.factor, _HIGHEST)
                yield track.painted(replace(spans, level=level))
        case Shift():
            for track in tracks:
                spans = target.movable(track)
                moved = _shifted(spans, edit.days, record.grid)
                yield track.moved(spans, moved.start, moved.end if edit.keep_length else spans.end)
        case Reorder() | Swap():
            yield from _reordered(edit, target, tracks)


def _shifted(spans: Spans, days: int, grid: TimeGrid) -> Spans:
    if not (steps := whole_steps(grid, days)):
        return replace(spans, start=spans.start + days, end=spans.end + days)
    # Months differ in length, so the steps themselves move, as the model saw them.
    start = grid.first_day(first_step(grid, spans.start) + steps)
    end = np.where(spans.end == OPEN, OPEN, grid.last_day(last_step(grid, spans.end) + steps))
    return replace(spans, start=start, end=end)


def _reordered(edit: Reorder | Swap, target: Target, tracks: list[Track]) -> Iterator[Track]:
    movable = [target.movable(track) for track in tracks]
    complete = reduce(np.intersect1d, (spans.region for spans in movable))
    firsts = [spans.take(spans.region.searchsorted(complete)) for spans in movable]
    starts = _dealt(edit, np.array([spans.start for spans in firsts]))
    for track, spans, start in zip(tracks, firsts, starts, strict=True):
        yield track.moved(spans, start, spans.end + edit.keep_length * (start - spans.start))


def _dealt(edit: Reorder | Swap, starts: Index) -> Index:
    """By policy and region."""
    if isinstance(edit, Swap):
        return starts[::-1]
    if edit.gap_days is None:
        return np.sort(starts, axis=0)
    return np.asarray(np.sort(starts, axis=0)[0] + edit.gap_days * np.arange(len(starts))[:, None])
