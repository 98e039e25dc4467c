"""From a scenario to the calendar and the window that it comes to."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from hashlib import sha256
from typing import Any

import numpy as np

from model.core.axes import Calendar, Index
from model.core.card import Card
from model.core.forecaster import Alternative, Assumption, Rule
from model.core.panel import Panel
from model.core.spans import OPEN, Spans
from model.scenarios.calendar.operations import Edit
from model.scenarios.calendar.window import Window, choose_window
from model.scenarios.calendar.world import World, between
from model.scenarios.data.record import Record, record_for
from model.scenarios.data.scope import Scope, scope_of
from model.scenarios.request import Question, Scenario

ENGINE = 3
"""Raise it whenever the same model and calendar would give other trajectories."""


@dataclass(frozen=True, eq=False)
class Resolved:
    scenario: Scenario
    card: Card
    record: Record
    world: World
    against: World | None
    """The baseline's world, unless that is the record."""
    window: Window
    scope: Scope

    @cached_property
    def start(self) -> date:
        return self.record.grid.date_of(self.window.start)

    @cached_property
    def end(self) -> date:
        return self.record.grid.date_of(self.window.end)

    @property
    def as_of(self) -> date:
        return self.record.grid.date_of(self.record.as_of)

    @cached_property
    def dates(self) -> list[date]:
        return self.record.dates_of(np.array(self.window.steps))

    @property
    def worlds(self) -> list[World]:
        return [self.world, self.against] if self.against else [self.world]

    @cached_property
    def alternatives(self) -> list[Alternative]:
        """Each world as the model sees it: after its history, and up to the window's end."""
        first, window = self.card.history_steps, self.window
        return [world.alternative(first, window.start, window.end) for world in self.worlds]

    @property
    def alternative(self) -> Alternative:
        return self.alternatives[0]

    @cached_property
    def differences(self) -> Spans:
        """Where the model sees the scenario's calendar differ from the baseline's."""
        if not self.against:
            return self.alternative.changes
        differing = self.world.timeline.changes_from(self.against.timeline)
        return between(differing, self.card.history_steps, self.window.end)

    @cached_property
    def unshared(self) -> list[Assumption | Rule]:
        """The assumptions and rules of only one of the two worlds."""
        if not self.against:
            return _solved(self.alternative)
        own, other = (
            {_content(one): one for one in _solved(alternative)}
            for alternative in self.alternatives
        )
        return [(own | other)[key] for key in own.keys() ^ other.keys()]

    @cached_property
    def first_changed(self) -> Index:
        """By region: the first step on which the two worlds differ, or `OPEN`."""
        first = np.full(len(self.record.regions.names), OPEN)
        np.minimum.at(first, self.differences.region, self.differences.start)
        for one in self.unshared:
            np.minimum.at(first, one.regions, one.start)
        return first

    @cached_property
    def edited(self) -> np.ndarray:
        """A flag a region."""
        return self.first_changed < OPEN

    @cached_property
    def edited_within(self) -> Index:
        """The edited regions that the answer covers."""
        return np.flatnonzero(self.edited & self.scope.over.flags)

    @property
    def is_partial(self) -> bool:
        """Whether some of the regions that it covers are edited, and some are not."""
        return 0 < len(self.edited_within) < len(self.scope.over.regions)

    @property
    def can_spill(self) -> bool:
        """Whether an edit can reach other regions. The published network connects every pair."""
        has_flows = len(self.record.history.flows.origin) > 0
        return has_flows or self.card.options.method == "cagode-paper"

    @cached_property
    def changed_policies(self) -> set[int]:
        """Those that the effect rests on. A rule in both worlds reacts to what differs in them."""
        ruled = {rule.policy for one in self.alternatives for rule in one.rules}
        own = set(self.differences.policy.tolist())
        return own | ruled if ruled and self.edited.any() else own

    @cached_property
    def digest(self) -> str:
        """Equal for scenarios that, on one model and dataset, must have the same numbers."""
        setting = (ENGINE, self.record.system, self.record.as_of, self.window)
        content = sha256(repr(setting).encode() + self.scope.content)
        for alternative in self.alternatives:
            spans = alternative.changes
            content.update(repr([len(spans.start), *map(_content, _solved(alternative))]).encode())
            content.update(np.stack([spans.policy, spans.region, spans.start, spans.end]).data)
            content.update(spans.level.data)
        return content.hexdigest()

    def covered(self, regions: Index) -> Index:
        """Those of some regions that the answer covers or, if it covers none, all of them."""
        within = regions[self.scope.over.flags[regions]]
        return within if len(within) else regions

    def calendar(self) -> Calendar:
        """The scenario's calendar, from the data's first day to the window's end."""
        return self.alternative.calendar(self.record.history)


def resolve(scenario: Scenario, panel: Panel, card: Card) -> Resolved:
    """Check a scenario against the data, and work out what it changes. Needs no forecaster."""
    record = record_for(scenario, panel, card)
    world = World(record, scenario.edits)
    against = World(record, scenario.against, "against") if scenario.against else None
    worlds = [world, against] if against else [world]
    usual_start = first_change(record, card, worlds)
    window = choose_window(record, card, scenario.start, scenario.end, usual_start, worlds)
    scope = scope_of(scenario, record, card)
    return Resolved(scenario, card, record, world, against, window, scope)


@dataclass(frozen=True, eq=False)
class Setting:
    """One window, for the many scenarios that a larger question puts to a model."""

    question: Question
    panel: Panel
    card: Card
    record: Record
    window: Window

    @property
    def heading(self) -> dict[str, Any]:
        """The fields that its scenarios and its answer share."""
        date_of = self.record.grid.date_of
        return {
            "model": self.question.model,
            "dataset": self.question.dataset,
            "system": self.record.system,
            "as_of": date_of(self.record.as_of),
            "start": date_of(self.window.start),
            "end": date_of(self.window.end),
        }

    def resolve(self, edits: Iterable[Edit], **more: Any) -> Resolved:
        return resolve(Scenario(edits=tuple(edits), **self.heading, **more), self.panel, self.card)


def first_change(record: Record, card: Card, worlds: Iterable[World]) -> int:
    """The first step that any of the worlds changes or, with none, the step after `as_of`."""
    first, starts = card.history_steps, []
    for world in worlds:
        starts.append(int(world.asked.start.min(where=world.asked.end >= first, initial=OPEN)))
        starts += [one.start for one in world.solved.values() if one.end >= max(first, one.start)]
    return max(min(starts), first) if min(starts) < OPEN else record.as_of + 1


def _solved(alternative: Alternative) -> list[Assumption | Rule]:
    return [*alternative.assumptions, *alternative.rules]


def _content(one: Assumption | Rule) -> str:
    return repr([np.asarray(value).tolist() for value in vars(one).values()])
