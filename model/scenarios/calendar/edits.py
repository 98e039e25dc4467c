"""The four edits, applied in order to a calendar in days."""

from collections.abc import Iterator, Sequence
from functools import reduce

import numpy as np

from model.scenarios.calendar.target import Target, target_of
from model.scenarios.calendar.timeline import Timeline
from model.scenarios.calendar.track import Track
from model.scenarios.record import Record
from model.scenarios.request import Add, Edit, Remove, Reorder, Shift


class Draft:
    """The calendar as the edits leave it."""

    def __init__(self, record: Record, edits: Sequence[Edit]) -> None:
        self._record = record
        self._edits = [(e, target_of(e, record, f"edits.{n}")) for n, e in enumerate(edits)]
        self.named = {policy for _, target in self._edits for policy in target.named}
        self.timeline = record.days
        for edit, target in self._edits:
            self.timeline = self._after(edit, target, self.timeline)

    def stages(self) -> Iterator[tuple[Edit, Target, Timeline, Timeline]]:
        """Each edit, with the calendar before and after it. Worked out anew, to spare memory."""
        before = self._record.days
        for number, (edit, target) in enumerate(self._edits, 1):
            is_last = number == len(self._edits)
            after = self.timeline if is_last else self._after(edit, target, before)
            yield edit, target, before, after
            before = after

    def _after(self, edit: Edit, target: Target, before: Timeline) -> Timeline:
        tracks = [before.tracks[policy] for policy in target.policies]
        return before.with_tracks(_edited(edit, target, tracks, self._record))


def _edited(edit: Edit, target: Target, tracks: list[Track], record: Record) -> Iterator[Track]:
    match edit:
        case Remove():
            for track in tracks:
                yield track.painted(target.block(track.policy, 0))
        case Add():
            [track] = tracks
            block = target.block(track.policy, edit.level or record.usual_level[track.policy])
            yield track.painted(block, only_where_off=edit.level is None)
        case Shift():
            [track] = tracks
            spans = target.movable(track)
            yield track.moved(spans, spans.start + edit.days, edit.keep_length)
        case Reorder():
            yield from _reordered(edit, target, tracks)


def _reordered(edit: Reorder, target: Target, tracks: list[Track]) -> Iterator[Track]:
    movable = [target.movable(track) for track in tracks]
    complete = reduce(np.intersect1d, (spans.region for spans in movable))
    firsts = [spans.take(spans.region.searchsorted(complete)) for spans in movable]
    starts = np.sort([spans.start for spans in firsts], axis=0)
    if edit.gap_days is not None:
        starts = starts[0] + edit.gap_days * np.arange(len(starts))[:, None]
    for track, spans, start in zip(tracks, firsts, starts, strict=True):
        yield track.moved(spans, start, edit.keep_length)
