"""An `answer.Preview` as JSON: what a scenario comes to, before any solve."""

from typing import Any

import orjson

from model.core.spans import OPEN
from model.reports.words.cautions import about_the_basis, about_the_edits
from model.reports.words.changes import changes, shared_runs, tidy_level
from model.reports.words.question import question
from model.scenarios.calendar.timeline import Timeline
from model.scenarios.calendar.world import World, between
from model.scenarios.resolve import Resolved


def preview(resolved: Resolved) -> bytes:
    return orjson.dumps(
        {
            "step": resolved.card.step,
            "as_of": resolved.as_of,
            "start": resolved.start,
            "end": resolved.end,
            "question": question(resolved),
            "changes": changes(resolved),
            "cautions": [*about_the_edits(resolved), *about_the_basis(resolved)],
            "calendar": {
                "baseline": _runs(resolved, resolved.against),
                "scenario": _runs(resolved, resolved.world),
            },
        }
    )


def _runs(resolved: Resolved, world: World | None) -> list[dict[str, Any]]:
    record, grid = resolved.record, resolved.record.grid
    timeline: Timeline = record.steps
    if world:
        timeline = timeline.painted(between(world.asked, resolved.card.history_steps, OPEN))
    return [
        {
            "policy": record.policies.names[policy],
            "regions": regions,
            "start": grid.first_date_in(first),
            "end": None if last == OPEN else grid.date_of(last),
            "level": tidy_level(level),
        }
        for (first, policy, last, level), regions in shared_runs(record, timeline.spans)
    ]
