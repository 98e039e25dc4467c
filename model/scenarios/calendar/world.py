"""All that one list of edits comes to: a calendar, assumptions and rules."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np

from model.core.errors import InvalidInput, TooLarge
from model.core.forecaster import Alternative, Assumption, Rule
from model.core.names import fold
from model.core.spans import Spans
from model.core.words import listed
from model.scenarios.calendar.edits import Draft
from model.scenarios.calendar.operations import Assume, Edit, Follow
from model.scenarios.calendar.steps import steps_lasting
from model.scenarios.calendar.target import Target
from model.scenarios.data.record import PEOPLE, Record
from model.scenarios.limits import MAX_RULES

Solved = TypeVar("Solved", Assumption, Rule)


class World:
    """Counted in steps, before any clipping."""

    def __init__(self, record: Record, edits: Sequence[Edit], field: str = "edits") -> None:
        self.draft = Draft(record, edits, field)
        self.timeline = self.draft.timeline.in_steps(record.grid, (record.days, record.steps))
        self.asked = self.timeline.changes_from(record.steps)
        """Where the calendar differs from the record's."""
        self.assumptions: dict[int, Assumption] = {}
        self.rules: dict[int, Rule] = {}
        """Both by the index of their edit."""
        for number, (edit, target) in enumerate(self.draft.edits):
            if isinstance(edit, Assume):
                self.assumptions[number] = Assumption(
                    fold(edit.name), target.indices, *target.steps(record.grid), *edit.ratio
                )
            elif isinstance(edit, Follow):
                self.rules[number] = _rule(edit, target, record, f"{field}.{number}")
                _refuse_later_edits(self.draft, number, record)
        if len(self.rules) > MAX_RULES:
            raise TooLarge(f"A scenario may have at most {MAX_RULES} rules.", field)

    @property
    def solved(self) -> dict[int, Assumption | Rule]:
        """What the model solves beside the calendar, by the index of its edit."""
        return {**self.assumptions, **self.rules}

    def alternative(self, first: int, start: int, end: int) -> Alternative:
        """What the model sees from step `first` on, to be reported from `start` to `end`."""
        assumptions = tuple(one for _, one in clipped(self.assumptions, first, end))
        rules = tuple(one for _, one in clipped(self.rules, first, end))
        return Alternative(between(self.asked, first, end), start, end + 1, assumptions, rules)


def between(spans: Spans, first: int, last: int) -> Spans:
    """The parts of spans that lie from `first` to `last`."""
    start, end = np.maximum(spans.start, first), np.minimum(spans.end, last)
    return Spans(spans.region, spans.policy, start, end, spans.level).take(start <= end)


def clipped(some: dict[int, Solved], first: int, last: int) -> Iterator[tuple[int, Solved]]:
    """The parts of assumptions or rules that lie from `first` to `last`, by their edits."""
    for number, one in some.items():
        if (start := max(one.start, first)) <= (end := min(one.end, last)):
            yield number, replace(one, start=start, end=end)


def _rule(edit: Follow, target: Target, record: Record, field: str) -> Rule:
    if edit.off_below > edit.on_above:
        raise InvalidInput(
            f"`off_below` {edit.off_below:g} is over `on_above` {edit.on_above:g}, so the policy "
            f"would end as it begins. Use {edit.on_above:g} or less.",
            f"{field}.off_below",
            edit.off_below,
        )
    outcome = record.outcome_names.one(edit.outcome, f"{field}.outcome")
    [policy], regions = target.policies, target.indices
    unit, memory = np.ones(len(regions)), 1
    if record.outcome_types[outcome].kind == "count":
        memory = record.week
        unit = record.people_in(regions, "A rule on a count", field) / (PEOPLE * memory)
    return Rule(
        policy,
        edit.level or record.usual_level[policy],
        outcome,
        regions,
        *target.steps(record.grid),
        edit.on_above * unit,
        edit.off_below * unit,
        memory,
        steps_lasting(record.grid, edit.shortest_days),
    )


def _refuse_later_edits(draft: Draft, number: int, record: Record) -> None:
    """A rule replaces the calendar, so it would silently undo an edit that comes after it."""
    ruled = draft.edits[number][1]
    for later, (_, target) in enumerate(draft.edits[number + 1 :], number + 1):
        shared = np.flatnonzero(ruled.regions & target.regions)
        overlap = len(shared) and max(ruled.start, target.start) <= min(ruled.end, target.end)
        if overlap and ruled.policies[0] in target.policies:
            raise InvalidInput(
                f"An earlier rule already decides {record.policies.names[ruled.policies[0]]!r} in "
                f"{listed(record.regions.of(shared))} on those days. Put this edit before the "
                "rule, or give the two different dates or regions.",
                f"{draft.field}.{later}",
            )
