"""What the edits came to, and where they came to nothing."""

from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import numpy as np

from model.core.spans import OPEN, Spans
from model.core.words import listed, long_date, quoted, step_name
from model.scenarios.answer import ChangeKind
from model.scenarios.calendar.idle import Idle, idle
from model.scenarios.calendar.world import World, between
from model.scenarios.data.record import Record
from model.scenarios.resolve import Resolved

Entry = dict[str, Any]
"""An `answer.Change`, as the plain values that serialise fastest."""

_NAMED = 12
"""Regions named in a caution: a line or two."""


def changes(resolved: Resolved) -> list[Entry]:
    """Of the scenario's calendar against the record."""
    record, history, asked = resolved.record, resolved.card.history_steps, resolved.world.asked
    allowed = between(asked, history, OPEN)
    late = allowed.start > resolved.window.end
    editable = long_date(record.grid.first_date_in(history))
    too_early = f"Left out, because the days before {editable} cannot be edited: "
    too_late = "Not counted, because it comes after the window: "
    unchanged = idle(record, resolved.world, resolved.window)
    return [
        *_runs(record, allowed.take(~late), None, ""),
        *_runs(record, between(asked, 0, history - 1), "clipped", too_early),
        *_runs(record, allowed.take(late), "after_window", too_late),
        *(_nothing(record, resolved.world, each) for each in unchanged if each.share == 1),
    ]


def region_words(record: Record, flags: np.ndarray, most: int | None = _NAMED) -> str:
    def named(some: np.ndarray) -> str:
        return listed([*map(record.label, record.regions.of(some.nonzero()[0]))], most)

    others = len(flags) - np.count_nonzero(flags)
    if not others and len(flags) > 1:
        return "all regions"
    if most and others <= most < len(flags) - others:
        return f"the regions other than {named(~flags)}"
    return named(flags)


def nothing_words(record: Record, world: World, idle: Idle) -> str:
    """Regions that the edit's author picked are all named."""
    were_picked = idle.edit is not None and world.draft.edits[idle.edit][0].regions
    policy = "" if idle.policy is None else quoted(record.policies.names[idle.policy])
    where = region_words(record, idle.regions, None if were_picked else _NAMED)
    if idle.share < 1:
        if not were_picked and np.count_nonzero(idle.regions) > _NAMED:
            where = "the edited regions"
        return (
            f"In {where}, {idle.reason.replace('it', policy, 1)} for {idle.share:.0%} of the days "
            "asked for. Only the other days change."
        )
    what = f"No change to {policy}" if policy else "No policy is changed"
    return f"{what} in {where}: {idle.reason}."


def shared_runs(record: Record, spans: Spans, *more: np.ndarray) -> list[tuple[Any, list[str]]]:
    """Each start, policy, end, level and item of `more`, in order, with its regions."""
    columns = (spans.start, spans.policy, spans.end, spans.level, *more)
    runs = zip(*(column.tolist() for column in columns), strict=True)
    shared = defaultdict(list)
    for run, region in zip(runs, record.regions.of(spans.region), strict=True):
        shared[run].append(region)
    return sorted(shared.items())


def tidy_level(level: float) -> float:
    """Without the stray digits of a float32."""
    return float(f"{level:.7g}")


def _runs(record: Record, spans: Spans, kind: ChangeKind | None, aside: str) -> Iterator[Entry]:
    if not len(spans.start):
        return
    steps = list({*spans.start.tolist(), *spans.end.tolist()} - {OPEN})
    dates = dict(zip(steps, record.dates_of(np.array(steps)), strict=True))
    words = {step: step_name(record.grid, step) for step in steps}
    names = [quoted(policy) for policy in record.policies.names]
    for run, regions in shared_runs(record, spans, _was_on(record, spans)):
        first, policy, last, exact_level, was_on = run
        level, usual_kind, state = _state(exact_level, was_on)
        where = listed([*map(record.label, regions)])
        until = "onward" if last == OPEN else f"to {words[last]}"
        yield {
            "kind": kind or usual_kind,
            "policy": record.policies.names[policy],
            "regions": regions,
            "start": dates[first],
            "end": dates.get(last),
            "level": level,
            "edit": None,
            "description": f"{aside}{names[policy]} is {state} in {where} "
            f"from {words[first]} {until}.",
        }


def _was_on(record: Record, spans: Spans) -> np.ndarray:
    was_on = np.zeros(len(spans.start), bool)
    for policy in set(spans.policy.tolist()):
        rows = spans.policy == policy
        was_on[rows] = record.steps.tracks[policy].level_on(spans.region[rows], spans.start[rows])
    return was_on


@lru_cache(64)
def _state(exact_level: float, was_on: bool) -> tuple[float, ChangeKind, str]:
    """The level, the kind of change, and it in words."""
    if not (level := tidy_level(exact_level)):
        return level, "off", "off"
    words = "on" if level == 1 and not was_on else f"at level {level:g}"
    return level, "level" if was_on else "on", words


def _nothing(record: Record, world: World, idle: Idle) -> Entry:
    return {
        "kind": "none",
        "policy": None if idle.policy is None else record.policies.names[idle.policy],
        "regions": record.regions.of(np.flatnonzero(idle.regions)),
        "start": None,
        "end": None,
        "level": None,
        "edit": idle.edit,
        "description": nothing_words(record, world, idle),
    }
