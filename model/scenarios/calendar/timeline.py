"""A calendar without bounds: a track for each policy."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from jaxtyping import Int

from model.core.axes import Index
from model.core.spans import Spans
from model.scenarios.calendar.track import Track

_NO_SPANS = Track.off(0, 0).spans


@dataclass(frozen=True, eq=False)
class Timeline:
    """An edited timeline shares the tracks that it leaves alone, so that they cost nothing."""

    tracks: tuple[Track, ...]

    @classmethod
    def of(cls, spans: Spans, policies: int, first_day: int) -> "Timeline":
        spans = spans.take(np.lexsort((spans.start, spans.region)))
        return cls(
            tuple(
                Track.off(policy, first_day).painted(spans.take(spans.policy == policy))
                for policy in range(policies)
            )
        )

    def with_tracks(self, edited: Iterable[Track]) -> "Timeline":
        tracks = list(self.tracks)
        for track in edited:
            tracks[track.policy] = track
        return Timeline(tuple(tracks))

    def in_steps(self, step_days: int) -> "Timeline":
        return self if step_days == 1 else Timeline(tuple(track.in_weeks for track in self.tracks))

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
