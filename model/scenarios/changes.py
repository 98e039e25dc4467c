"""What the edits came to, and where they came to nothing."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np

from model.data.spans import OPEN, Spans
from model.scenarios.answer import ChangeKind
from model.scenarios.resolve import Resolved, between
from model.scenarios.wording import listed

Entry = dict[str, Any]
"""An `answer.Change`, as the plain values that serialise fastest."""


def changes(resolved: Resolved) -> list[Entry]:
    history = resolved.card.history_steps
    allowed = between(resolved.asked, history, OPEN)
    late = allowed.start > resolved.window.end
    return [
        *_runs(resolved, allowed.take(~late), None),
        *_runs(resolved, between(resolved.asked, 0, history - 1), "clipped"),
        *_runs(resolved, allowed.take(late), "after_window"),
        *_idle(resolved),
    ]


def _runs(resolved: Resolved, spans: Spans, kind: ChangeKind | None) -> Iterator[Entry]:
    """One entry for all the regions that share a change."""
    record = resolved.record
    was_on = record.steps.level_on(spans.policy, spans.region, spans.start) > 0
    columns = (spans.start, spans.policy, spans.end, spans.level, was_on, spans.region)
    shared: defaultdict[tuple[Any, ...], list[str]] = defaultdict(list)
    for *run, region in zip(*(column.tolist() for column in columns), strict=True):
        shared[tuple(run)].append(record.regions.names[region])

    aside = ""
    if kind == "clipped":
        editable = record.first_date_in(resolved.card.history_steps)
        aside = f"Clipped, as days before {editable} are history that the model needs: "
    elif kind == "after_window":
        aside = "After the window, so without effect on it: "
    for (first, policy, last, exact_level, on), regions in sorted(shared.items()):
        name, level = record.policies.names[policy], float(f"{exact_level:.7g}")
        start, end = record.date_of(first), None if last == OPEN else record.date_of(last)
        state = "off" if not level else "on" if level == 1 and not on else f"at level {level:g}"
        days = f"from {start}" + (f" to {end}" if end else " onward")
        yield {
            "kind": kind or ("off" if not level else "level" if on else "on"),
            "policy": name,
            "regions": regions,
            "start": start,
            "end": end,
            "level": level,
            "edit": None,
            "description": f"{aside}{name} is {state} in {listed(regions)} {days}.",
        }


def _idle(resolved: Resolved) -> Iterator[Entry]:
    record = resolved.record
    for idle in resolved.draft.idle:
        policy = None if idle.policy is None else record.policies.names[idle.policy]
        yield _nothing(policy, record.regions.of(idle.regions), idle.edit, idle.reason)

    undone = resolved.draft.touched.copy()
    undone[resolved.asked.policy, resolved.asked.region] = False
    reason = "the edits cancel out"
    if record.step_days > 1:
        reason += ", or change too few days to turn any week"
    for index in np.flatnonzero(undone.any(axis=1)):
        regions = record.regions.of(np.flatnonzero(undone[index]))
        yield _nothing(record.policies.names[index], regions, None, reason)


def _nothing(policy: str | None, regions: list[str], edit: int | None, reason: str) -> Entry:
    subject = f"No change to {policy}" if policy else "No change"
    return {
        "kind": "none",
        "policy": policy,
        "regions": regions,
        "start": None,
        "end": None,
        "level": None,
        "edit": edit,
        "description": f"{subject} in {listed(regions)}: {reason}.",
    }
