"""A calendar without bounds: a track for each policy."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from jaxtyping import Int

from model.core.axes import Index
from model.core.grid import TimeGrid
from model.core.spans import Spans
from model.scenarios.calendar.track import Track

_NO_SPANS = Track.off(0, 0).spans


@dataclass(frozen=True, eq=False)
class Timeline:
    """An edited timeline shares the tracks that it leaves alone, so that they cost nothing."""

    tracks: tuple[Track, ...]

    @classmethod
    def of(cls, spans: Spans, policies: int, first_day: int) -> "Timeline":
        off = cls(tuple(Track.off(policy, first_day) for policy in range(policies)))
        return off.painted(spans.take(np.lexsort((spans.start, spans.region))))

    def with_tracks(self, edited: Iterable[Track]) -> "Timeline":
        tracks = list(self.tracks)
        for track in edited:
            tracks[track.policy] = track
        return Timeline(tuple(tracks))

    def in_steps(
        self, grid: TimeGrid, like: tuple["Timeline", "Timeline"] | None = None
    ) -> "Timeline":
        """`like` is another timeline in days and in steps, whose shared tracks are not redone."""
        if grid.step == "day":
            return self
        done = dict(zip(like[0].tracks, like[1].tracks, strict=True)) if like else {}
        return Timeline(tuple(done.get(track) or track.in_steps(grid) for track in self.tracks))

    def painted(self, spans: Spans) -> "Timeline":
        """With `spans`, in order of region and start within each policy, laid over it."""
        policies = set(spans.policy.tolist())
        return self.with_tracks(
            self.tracks[policy].painted(spans.take(spans.policy == policy)) for policy in policies
        )

    @property
    def spans(self) -> Spans:
        return Spans.joined([_NO_SPANS, *(track.spans for track in self.tracks)])

    def changes_from(self, before: "Timeline") -> Spans:
        """The runs of days that differ, with their new levels, by policy, region and start."""
        pairs = zip(self.tracks, before.tracks, strict=True)
        parts = [new.changes_from(old) for new, old in pairs if new is not old] or [_NO_SPANS]
        return parts[0] if len(parts) == 1 else Spans.joined(parts)

    def days_on(
        self, policies: Index, region: Index, start: Index, end: Index
    ) -> Int[np.ndarray, "policy item"]:
        """For how many of the days from `start` to `end` each of the policies is on."""
        days = [self.tracks[policy].days_on(region, start, end) for policy in policies.flat]
        return np.array(days, np.int64).reshape(len(days), len(region))
