"""One policy's calendar in every region, without bounds, stored as its switches."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from model.core.axes import Index
from model.core.grid import TimeGrid
from model.core.spans import OPEN, Spans

# Each region owns a stretch of one number line, so a single sorted array holds them all and an
# edit costs a few searches, however many regions it touches.
# The margin makes room for the days of step 0, which are negative: up to a year's.
_STRETCH, _MARGIN = 2**28, 512

_FAR = 10**6
"""A day that no window reaches, and that a date can still name."""


def _position(region: Index, day: Index | int) -> Index:
    return np.asarray(region * _STRETCH + (day + _MARGIN))


def _place(position: Index) -> tuple[Index, Index]:
    region, day = np.divmod(position, _STRETCH)
    return region, day - _MARGIN


def _differs_from_previous(values: np.ndarray) -> np.ndarray:
    differs = np.ones(len(values), bool)
    np.not_equal(values[1:], values[:-1], out=differs[1:])
    return differs


def _merged(*positions: Index) -> Index:
    merged = np.concatenate(positions)
    # Each part is in order already, which only the stable sort makes use of.
    merged.sort(kind="stable")
    return merged


@dataclass(frozen=True, eq=False)
class Track:
    """Equal calendars have equal arrays: touching spans of one level are always merged."""

    policy: int
    first_day: int
    switch: Index
    level: np.ndarray
    """What holds from each switch to the next."""

    @classmethod
    def off(cls, policy: int, first_day: int) -> "Track":
        return cls(policy, first_day, np.array([-1], np.int64), np.zeros(1, np.float32))

    @cached_property
    def spans(self) -> Spans:
        """In order of region and start."""
        return self._runs(self.switch, self.level, self.level > 0)

    def level_on(self, region: Index, day: Index | int) -> np.ndarray:
        return self._level_at(_position(region, day))

    def days_on(self, region: Index, start: Index, end: Index) -> Index:
        """For how many of the days from `start` to `end` the policy is on."""
        bounds = np.array([_position(region, start), _position(region, end + 1)])
        row = self._row_at(bounds)
        earlier = self._days_on_before[row] + (bounds - self.switch[row]) * (self.level[row] > 0)
        return np.asarray(earlier[1] - earlier[0])

    def painted(self, spans: Spans, *, only_where_off: bool = False) -> "Track":
        """With `spans`, in order of region and start, laid over it. The later of two wins."""
        start = np.maximum(spans.start, self.first_day)
        end = np.where(spans.end >= _FAR, OPEN, spans.end)
        kept = (start <= end) & (start < _FAR)
        begins, stops = _position(spans.region, np.array([start, end + 1]))[:, kept]
        if not len(begins):
            return self
        switch = _merged(self.switch, begins, stops)
        level = self._level_at(switch)
        latest = begins.searchsorted(switch, "right") - 1
        covered = (latest >= 0) & (switch < stops[latest])
        if only_where_off:
            covered &= level == 0
        return self._through(switch, np.where(covered, spans.level[kept][latest], level))

    def moved(self, spans: Spans, start: Index, end: Index) -> "Track":
        """With some of its own spans on other days."""
        lifted = self.painted(replace(spans, level=np.zeros_like(spans.level)))
        return lifted.painted(replace(spans, start=start, end=end))

    def changes_from(self, before: "Track") -> Spans:
        """The runs of days on which it differs from `before`, each with its new level."""
        switch = _merged(self.switch, before.switch)
        switch = switch[_differs_from_previous(switch)]
        new = self._level_at(switch)
        return self._runs(switch, new, new != before._level_at(switch))

    def in_steps(self, grid: TimeGrid) -> "Track":
        """Counted in steps. A step is on, at its highest level, if most of its days are."""
        region, day = _place(self.switch[1:])
        closed = day < _FAR
        held = np.where(closed, grid.holding(day * closed), day)
        # Only a step that holds a switch, or follows one, can differ from the step before it.
        switch = np.unique(_position(region, np.array([held, held + closed])))
        places, step = _place(switch)
        near = step * (step < OPEN)
        first, last = grid.first_day(near), grid.last_day(near)
        level = self.level_on(places, first)
        np.maximum.at(level, switch.searchsorted(_position(region, held)), self.level[1:])
        level *= (2 * self.days_on(places, first, last) > last - first + 1) & (step < OPEN)
        return self._through(np.append(self.switch[0], switch), np.append(self.level[0], level))

    @cached_property
    def _days_on_before(self) -> Index:
        """By switch, counted along the whole line."""
        return np.append(0, np.cumsum(np.diff(self.switch) * (self.level[:-1] > 0)))

    def _row_at(self, position: Index) -> Index:
        return self.switch.searchsorted(position, "right") - 1

    def _level_at(self, position: Index) -> np.ndarray:
        return self.level.take(self._row_at(position))

    def _through(self, switch: Index, level: np.ndarray) -> "Track":
        kept = _differs_from_previous(level)
        return Track(self.policy, self.first_day, switch[kept], level[kept])

    def _runs(self, switch: Index, level: np.ndarray, wanted: np.ndarray) -> Spans:
        """From each `wanted` switch to the next."""
        (rows,) = wanted.nonzero()
        region, start = _place(switch[rows])
        end = start + (switch[rows + 1] - switch[rows] - 1)
        return Spans(region, np.full(len(rows), self.policy), start, end, level[rows])
