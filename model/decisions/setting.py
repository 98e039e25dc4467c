"""Many scenarios on one window, put to a model on behalf of a larger question."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from model.core.card import Card
from model.core.panel import Panel
from model.scenarios.record import Record
from model.scenarios.request import Edit, Question, Scenario
from model.scenarios.resolve import Resolved, resolve
from model.scenarios.window import Window


@dataclass(frozen=True, eq=False)
class Setting:
    question: Question
    panel: Panel
    card: Card
    record: Record
    window: Window

    @property
    def heading(self) -> dict[str, Any]:
        """The fields that its scenarios and its answer share."""
        return {
            "model": self.question.model,
            "dataset": self.question.dataset,
            "system": self.record.system,
            "as_of": self.record.date_of(self.record.as_of),
            "start": self.record.date_of(self.window.start),
            "end": self.record.date_of(self.window.end),
        }

    def resolve(self, edits: Iterable[Edit]) -> Resolved:
        return resolve(Scenario(edits=tuple(edits), **self.heading), self.panel, self.card)
