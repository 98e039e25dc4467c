"""From a scenario to the calendar and the window that it comes to."""

from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from hashlib import sha256

import numpy as np

from model.core.axes import Calendar
from model.core.card import Card
from model.core.forecaster import Alternative
from model.core.panel import Panel
from model.core.spans import OPEN, Spans
from model.scenarios.calendar.edits import Draft
from model.scenarios.calendar.timeline import Timeline
from model.scenarios.record import Record, record_for
from model.scenarios.request import Scenario
from model.scenarios.window import Window, choose_window

ENGINE = 2
"""Raise it whenever the same model and calendar would give other trajectories."""


@dataclass(frozen=True, eq=False)
class Resolved:
    scenario: Scenario
    card: Card
    record: Record
    draft: Draft
    timeline: Timeline
    """The edited calendar in steps, before any clipping."""
    asked: Spans
    """Where that differs from the baseline's."""
    window: Window

    @property
    def start(self) -> date:
        return self.record.date_of(self.window.start)

    @property
    def end(self) -> date:
        return self.record.date_of(self.window.end)

    @property
    def as_of(self) -> date:
        return self.record.date_of(self.record.as_of)

    @cached_property
    def applied(self) -> Spans:
        """The changes that the model sees: those after its history, up to the window's end."""
        return between(self.asked, self.card.history_steps, self.window.end)

    @cached_property
    def edited(self) -> np.ndarray:
        """A flag a region."""
        return np.bincount(self.applied.region, minlength=len(self.record.regions.names)) > 0

    @cached_property
    def digest(self) -> str:
        """Equal for scenarios that, on one model and dataset, must have the same numbers."""
        changes = self.applied
        setting = (ENGINE, self.record.system, self.record.as_of, self.window)
        content = sha256(repr(setting).encode())
        content.update(np.stack([changes.policy, changes.region, changes.start, changes.end]).data)
        content.update(changes.level.data)
        return content.hexdigest()

    @property
    def alternative(self) -> Alternative:
        return Alternative(self.applied, self.window.start, self.window.end + 1)

    def calendar(self) -> Calendar:
        """The scenario's calendar, from the data's first day to the window's end."""
        return self.alternative.calendar(self.record.history)


def resolve(scenario: Scenario, panel: Panel, card: Card) -> Resolved:
    """Check a scenario against the data, and work out what it changes. Needs no forecaster."""
    record = record_for(scenario, panel, card)
    draft = Draft(record, scenario.edits)
    timeline = draft.timeline.in_steps(record.step_days)
    asked = timeline.changes_from(record.steps)
    starts = between(asked, card.history_steps, OPEN).start
    usual_start = int(starts.min()) if len(starts) else record.as_of + 1
    window = choose_window(record, scenario.start, scenario.end, usual_start)
    return Resolved(scenario, card, record, draft, timeline, asked, window)


def between(spans: Spans, first: int, last: int) -> Spans:
    """The parts of spans that lie from `first` to `last`."""
    cut = replace(spans, start=np.maximum(spans.start, first), end=np.minimum(spans.end, last))
    return cut.take(cut.start <= cut.end)
