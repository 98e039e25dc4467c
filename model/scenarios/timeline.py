"""A calendar without bounds, stored as its switches."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from model.axes import Index
from model.data.spans import OPEN, Spans

# Each policy in each region owns a stretch of one number line, so a single sorted array holds
# the whole calendar and an edit costs a few searches, however many regions it touches.
_POLICY_BIT, _REGION_BIT, _FIRST_DAY = 50, 28, -64

_FAR = 10**6
"""A day that no window reaches, and that a date can still name."""


def _position(policy: Index, region: Index, day: Index | int) -> Index:
    stretch = (policy.astype(np.int64) << _POLICY_BIT) + (region.astype(np.int64) << _REGION_BIT)
    return np.asarray(stretch + day - _FIRST_DAY)


def _place(position: Index) -> tuple[Index, Index, Index]:
    stretch, day = np.divmod(position, 1 << _REGION_BIT)
    policy, region = np.divmod(stretch, 1 << (_POLICY_BIT - _REGION_BIT))
    return policy, region, day + _FIRST_DAY


def _differs_from_previous(values: np.ndarray) -> np.ndarray:
    return np.concatenate([[True], values[1:] != values[:-1]])


def _runs(switch: Index, level: np.ndarray, rows: Index) -> Spans:
    policy, region, start = _place(switch[rows])
    return Spans(region, policy, start, start + switch[rows + 1] - switch[rows] - 1, level[rows])


@dataclass(frozen=True, eq=False)
class Timeline:
    """Equal calendars have equal arrays: touching spans of one level are always merged."""

    first_day: int
    switch: Index
    level: np.ndarray
    """What holds from each switch to the next."""

    @classmethod
    def of(cls, spans: Spans, first_day: int) -> "Timeline":
        return cls(first_day, np.array([-1], np.int64), np.zeros(1, np.float32)).painted(spans)

    @cached_property
    def spans(self) -> Spans:
        """Sorted by policy, region and start."""
        return _runs(self.switch, self.level, np.flatnonzero(self.level))

    def part(self, policies: Index) -> "Timeline":
        """The stretch that holds these policies, so that work on them need not read the rest."""
        rows = self._rows_of(policies)
        switch, level = (
            np.append(self.switch[0], self.switch[rows]),
            np.append(self.level[0], self.level[rows]),
        )
        return Timeline(self.first_day, switch, level)

    def with_part(self, policies: Index, part: "Timeline") -> "Timeline":
        rows = self._rows_of(policies)
        switch, level = (
            np.concatenate([whole[: rows.start], new[1:], whole[rows.stop :]])
            for whole, new in ((self.switch, part.switch), (self.level, part.level))
        )
        return Timeline(self.first_day, switch, level)

    def level_on(self, policy: Index, region: Index, day: Index | int) -> np.ndarray:
        return self._level_at(_position(policy, region, day))

    def days_on(self, policy: Index, region: Index, start: Index, end: Index) -> Index:
        """For how many of the days from `start` to `end` the policy is on."""
        on = self.level > 0
        on_before_switch = np.concatenate([[0], np.cumsum(np.diff(self.switch) * on[:-1])])
        bounds = np.stack([_position(policy, region, start), _position(policy, region, end + 1)])
        row = np.searchsorted(self.switch, bounds, "right") - 1
        on_before = on_before_switch[row] + (bounds - self.switch[row]) * on[row]
        return np.asarray(on_before[1] - on_before[0])

    def painted(self, spans: Spans, *, only_where_off: bool = False) -> "Timeline":
        """With `spans` laid over it. Where they overlap each other, the later start wins."""
        start = np.maximum(spans.start, self.first_day)
        end = np.where(spans.end >= _FAR, OPEN, spans.end)
        rows = np.flatnonzero((start <= end) & (start < _FAR))
        if not len(rows):
            return self
        begins = _position(spans.policy, spans.region, start)
        rows = rows[np.argsort(begins[rows], kind="stable")]
        begins, stops = begins[rows], (begins + end - start + 1)[rows]

        switch = np.sort(np.concatenate([self.switch, begins, stops]))
        level = self._level_at(switch)
        latest = np.searchsorted(begins, switch, "right") - 1
        covered = (latest >= 0) & (switch < stops[latest])
        if only_where_off:
            covered &= level == 0
        level[covered] = spans.level[rows[latest[covered]]]
        return self._through(switch, level)

    def changes_from(self, before: "Timeline") -> Spans:
        """The runs of days on which it differs from `before`, each with its new level."""
        switch = np.sort(np.concatenate([self.switch, before.switch]))
        old, new = before._level_at(switch), self._level_at(switch)
        kept = _differs_from_previous(old) | _differs_from_previous(new)
        return _runs(switch[kept], new[kept], np.flatnonzero(old[kept] != new[kept]))

    def in_steps(self, step_days: int) -> "Timeline":
        """Counted in steps. A week ends on its date, and is on if most of its days are."""
        if step_days == 1:
            return self
        policy, region, day = _place(self.switch[1:])
        # Only a week that holds a switch, or follows one, can differ from the week before it.
        week = -(-day // step_days)
        weeks = np.where(day > OPEN, day, [week, week + 1])
        switch = np.unique(_position(policy, region, weeks))
        policy, region, week = _place(switch)
        last_day = np.where(week > OPEN, week + step_days, week * step_days)
        levels = self.level_on(policy, region, last_day - np.arange(step_days)[:, None])
        level = levels.max(axis=0) * (2 * np.count_nonzero(levels, axis=0) > step_days)
        return self._through(np.append(self.switch[0], switch), np.append(self.level[0], level))

    def _rows_of(self, policies: Index) -> slice:
        bounds = np.array([policies.min(), policies.max() + 1]) << _POLICY_BIT
        return slice(*np.searchsorted(self.switch, bounds))

    def _level_at(self, position: Index) -> np.ndarray:
        return self.level[np.searchsorted(self.switch, position, "right") - 1]

    def _through(self, switch: Index, level: np.ndarray) -> "Timeline":
        kept = _differs_from_previous(level)
        return Timeline(self.first_day, switch[kept], level[kept])
