"""What was known on `as_of`. All that an answer says of the data is read from here."""

from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property, lru_cache

import numpy as np

from model.core.card import Card
from model.core.errors import InvalidInput
from model.core.names import fold
from model.core.panel import Panel
from model.core.spans import OPEN, Spans
from model.scenarios.calendar.timeline import Timeline
from model.scenarios.limits import MAX_DAYS_AHEAD
from model.scenarios.lookup import Lookup
from model.scenarios.request import Question

_KEPT = 8
"""Records in use at once. Each keeps its dataset alive, and the forecaster's work on it."""


@dataclass(frozen=True, eq=False)
class _Scope:
    """The part of a dataset that a question is about, on a model's axes."""

    whole: Panel
    """Every system of a cohort."""
    panel: Panel
    outcomes: tuple[str, ...]
    unmodelled: Spans
    """Spans of the dataset's policies that the model lacks."""
    dataset_policies: tuple[str, ...]

    @cached_property
    def last_observed(self) -> int:
        reported = np.isfinite(self.panel.series(self.outcomes)).any(axis=(1, 2))
        return int(np.flatnonzero(reported).max(initial=0))


class Record:
    def __init__(self, scope: _Scope, as_of: int) -> None:
        self._scope = scope
        self.as_of = as_of
        """The last step that is known."""
        self.outcomes = scope.outcomes
        self.leading_outcomes = ("cases",) if "cases" in scope.outcomes else scope.outcomes
        """A region that has had none of these cannot be answered for."""
        self.step_days = scope.panel.step_days
        self.system = scope.panel.systems[0] if scope.panel.systems else None
        self.population = scope.panel.population
        self.regions = Lookup("region", scope.panel.regions)
        self.policies = Lookup("policy", scope.panel.policies)
        self.date_of = scope.panel.date_of
        self.step_of = scope.panel.step_of
        self.steps_in = scope.panel.steps_in
        self.last_reportable = as_of + self.steps_in(MAX_DAYS_AHEAD)

    @cached_property
    def history(self) -> Panel:
        return self._scope.panel.head(self.as_of + 1)

    @cached_property
    def observed(self) -> np.ndarray:
        """By outcome, step and region, with NaN where missing."""
        return self._scope.panel.series(self.outcomes)[: self.as_of + 1].transpose(2, 0, 1)

    @cached_property
    def first_positive(self) -> np.ndarray:
        """By region: the first step with a leading outcome above zero."""
        counts = self.observed[[self.outcomes.index(name) for name in self.leading_outcomes]]
        positive = (counts > 0).any(axis=0)
        return np.where(positive.any(axis=0), positive.argmax(axis=0), OPEN)

    @cached_property
    def days(self) -> Timeline:
        """The baseline's calendar in days, which is what edits apply to."""
        today = self.as_of * self.step_days
        spans = self._scope.panel.spans.known_on(today)
        return Timeline.of(spans, len(self.policies.names), 1 - self.step_days)

    @cached_property
    def steps(self) -> Timeline:
        """The baseline's calendar in steps, which is what the model sees."""
        return self.days.in_steps(self.step_days)

    @cached_property
    def usual_level(self) -> list[float]:
        """By policy: the median level of its spans in any system, or 1 if it has none."""
        spans = self._scope.whole.spans.known_on(self.as_of * self.step_days)
        levels = (spans.level[spans.policy == policy] for policy in range(len(self.policies.names)))
        return [float(np.median(level)) if len(level) else 1.0 for level in levels]

    @cached_property
    def unmodelled_policies(self) -> list[str]:
        known = self._scope.unmodelled.known_on(self.as_of * self.step_days)
        return [self._scope.dataset_policies[policy] for policy in np.unique(known.policy)]

    def fitted(self, card: Card) -> tuple[Panel, int]:
        """The dataset, and how many of its steps were both known and fitted."""
        return self._scope.whole, max(0, min(self.as_of, self.step_of(card.until))) + 1

    def day_of(self, day: date) -> int:
        return (day - self.date_of(0)).days

    def step_holding(self, day: date) -> int:
        return -(-self.day_of(day) // self.step_days)

    def first_date_in(self, step: int) -> date:
        return self.date_of(step) - timedelta(days=self.step_days - 1)


def record_for(question: Question, panel: Panel, card: Card) -> Record:
    """The same object for the same data and day, since forecasters keep their work by it."""
    if (panel.step_days == 1) != (card.step == "day"):
        raise InvalidInput(
            f"The model takes a row a {card.step}, and this dataset has another step. "
            "Use a version of the dataset that it was trained on.",
            "dataset",
            question.dataset,
        )
    policies = tuple(policy.policy for policy in card.policies)
    scope = _scope(panel, policies, tuple(card.outcomes), question.system)
    earliest = max(card.history_steps, 1) - 1
    if panel.steps <= earliest:
        raise InvalidInput(
            f"The model needs {card.history_steps} {card.step}s of history, and this dataset has "
            f"{panel.steps}. Use a longer version.",
            "dataset",
            question.dataset,
        )
    if question.as_of is None:
        return _record(scope, max(scope.last_observed, earliest))
    if not earliest <= (as_of := panel.step_of(question.as_of)) < panel.steps:
        why = "leaves the model too little history" if as_of < earliest else "is past the data"
        raise InvalidInput(
            f"`as_of` {question.as_of} {why}. "
            f"Use a date from {panel.date_of(earliest)} to {panel.last}.",
            "as_of",
            question.as_of.isoformat(),
        )
    return _record(scope, as_of)


_record = lru_cache(_KEPT)(Record)


@lru_cache(_KEPT)
def _scope(
    dataset: Panel, policies: tuple[str, ...], outcomes: tuple[str, ...], system: str | None
) -> _Scope:
    whole, systems = _on_axis(dataset, policies)
    if lacking := [outcome for outcome in outcomes if outcome not in dataset.columns]:
        raise InvalidInput(
            f"The model predicts {lacking[0]!r}, which this dataset lacks. "
            "Use a version that has it.",
            "dataset",
        )
    if system is None and systems.names:
        raise InvalidInput(
            f"This dataset is a cohort. Name one `system`, such as {systems.names[0]!r}.", "system"
        )
    if system is not None and not systems.names:
        raise InvalidInput("This dataset is not a cohort. Leave `system` out.", "system", system)
    panel = whole if system is None else whole.system(systems.names[systems.one(system, "system")])
    modelled = set(map(fold, policies))
    others = [index for index, name in enumerate(dataset.policies) if fold(name) not in modelled]
    unmodelled = dataset.spans.take(np.isin(dataset.spans.policy, others))
    return _Scope(whole, panel, outcomes, unmodelled, dataset.policies)


@lru_cache(_KEPT)
def _on_axis(dataset: Panel, policies: tuple[str, ...]) -> tuple[Panel, Lookup]:
    systems = Lookup("system", list(dict.fromkeys(dataset.systems or ())))
    return dataset.with_policies(policies), systems
