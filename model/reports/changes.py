"""What the edits came to, and where they came to nothing."""

from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import numpy as np

from model.core.spans import OPEN, Spans
from model.core.words import listed
from model.scenarios.answer import ChangeKind
from model.scenarios.idle import Idle, idle
from model.scenarios.record import Record
from model.scenarios.resolve import Resolved, between

Entry = dict[str, Any]
"""An `answer.Change`, as the plain values that serialise fastest."""


def changes(resolved: Resolved) -> list[Entry]:
    record, history = resolved.record, resolved.card.history_steps
    allowed = between(resolved.asked, history, OPEN)
    late = allowed.start > resolved.window.end
    editable = record.first_date_in(history)
    too_early = f"Clipped, as days before {editable} are history that the model needs: "
    too_late = "After the window, so without effect on it: "
    return [
        *_runs(record, allowed.take(~late), None, ""),
        *_runs(record, between(resolved.asked, 0, history - 1), "clipped", too_early),
        *_runs(record, allowed.take(late), "after_window", too_late),
        *(_nothing(record, each) for each in idle(resolved)),
    ]


def _runs(record: Record, spans: Spans, kind: ChangeKind | None, aside: str) -> Iterator[Entry]:
    """One entry for all the regions that share a change."""
    if not len(spans.start):
        return
    columns = (spans.start, spans.policy, spans.end, spans.level, _was_on(record, spans))
    runs = zip(*(column.tolist() for column in columns), strict=True)
    shared: defaultdict[tuple[int, int, int, float, bool], list[str]] = defaultdict(list)
    for run, region in zip(runs, record.regions.of(spans.region), strict=True):
        shared[run].append(region)

    steps = {*spans.start.tolist(), *spans.end.tolist()} - {OPEN}
    dates = {step: record.date_of(step) for step in steps}
    week = "the week ending " if record.step_days > 1 else ""
    words = {step: f"{week}{day}" for step, day in dates.items()}
    for run in sorted(shared):
        first, policy, last, exact_level, was_on = run
        level, usual_kind, state = _state(exact_level, was_on)
        name, regions = record.policies.names[policy], shared[run]
        until = "onward" if last == OPEN else f"to {words[last]}"
        yield {
            "kind": kind or usual_kind,
            "policy": name,
            "regions": regions,
            "start": dates[first],
            "end": dates.get(last),
            "level": level,
            "edit": None,
            "description": f"{aside}{name} is {state} in {listed(regions)} "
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
    """The level without the stray digits of a float32, the kind of change, and it in words."""
    level = float(f"{exact_level:.7g}")
    if not level:
        return level, "off", "off"
    words = "on" if level == 1 and not was_on else f"at level {level:g}"
    return level, "level" if was_on else "on", words


def _nothing(record: Record, idle: Idle) -> Entry:
    policy = None if idle.policy is None else record.policies.names[idle.policy]
    regions = record.regions.of(np.flatnonzero(idle.regions))
    subject = f"No change to {policy}" if policy else "No change"
    return {
        "kind": "none",
        "policy": policy,
        "regions": regions,
        "start": None,
        "end": None,
        "level": None,
        "edit": idle.edit,
        "description": f"{subject} in {listed(regions)}: {idle.reason}.",
    }
