"""What was known on `as_of`. All that an answer says of the data is read from here."""

from dataclasses import dataclass
from datetime import date
from functools import cached_property, lru_cache

import numpy as np

from model.core.axes import Index
from model.core.card import Card
from model.core.errors import InvalidInput
from model.core.grid import WEEK
from model.core.names import fold
from model.core.outcome import Outcome
from model.core.panel import Panel
from model.core.spans import OPEN, Spans
from model.core.words import listed
from model.scenarios.calendar.timeline import Timeline
from model.scenarios.data.lookup import Lookup
from model.scenarios.limits import MAX_DAYS_AHEAD
from model.scenarios.request import Question

PEOPLE = 100_000
"""Counts are compared between regions per so many people."""

_KEPT = 8
"""Records in use at once. Each keeps its dataset alive, and the forecaster's work on it."""


@dataclass(frozen=True, eq=False)
class _Part:
    """The part of a dataset that a question is about, on a model's axes."""

    whole: Panel
    """Every system of a cohort."""
    panel: Panel
    outcomes: tuple[Outcome, ...]
    unmodelled: Spans
    """Spans of the dataset's policies that the model lacks."""
    dataset_policies: tuple[str, ...]

    @cached_property
    def values(self) -> np.ndarray:
        return self.panel.series([outcome.name for outcome in self.outcomes])

    @cached_property
    def regions(self) -> Lookup:
        """Groups and full names stand for regions too. A name that two regions share does not."""
        named: dict[str, list[str]] = {}
        for region, label in self.panel.labels.items():
            named.setdefault(label, []).append(region)
        single = {label: regions for label, regions in named.items() if len(regions) == 1}
        return Lookup("region", self.panel.regions, {**single, **self.panel.groups})

    @cached_property
    def last_observed(self) -> int:
        reported = np.isfinite(self.values).any(axis=(1, 2))
        return int(np.flatnonzero(reported).max(initial=0))


class Record:
    def __init__(self, part: _Part, as_of: int) -> None:
        self._part = part
        self.as_of = as_of
        """The last step that is known."""
        self.grid = grid = part.panel.grid
        self.week = grid.steps_in(WEEK)
        """The steps over which the weekdays' pattern evens out."""
        self.outcome_types = part.outcomes
        self.outcomes = tuple(outcome.name for outcome in part.outcomes)
        self.outcome_names = Lookup("outcome", self.outcomes)
        self.system = part.panel.systems[0] if part.panel.systems else None
        self.population = part.panel.population
        self.regions = part.regions
        self.policies = Lookup("policy", part.panel.policies)
        self.last_reportable = as_of + max(grid.steps_in(MAX_DAYS_AHEAD), 2 * grid.window)

    @cached_property
    def history(self) -> Panel:
        return self._part.panel.head(self.as_of + 1)

    @cached_property
    def observed(self) -> np.ndarray:
        """By outcome, step and region, with NaN where missing."""
        return self._part.values[: self.as_of + 1].transpose(2, 0, 1)

    @cached_property
    def first_positive(self) -> np.ndarray:
        """By region: the first step at which there is something for policies to multiply."""
        positive = (self.observed[0] > 0) | (self.outcome_types[0].link == "identity")
        return np.where(positive.any(axis=0), positive.argmax(axis=0), OPEN)

    @cached_property
    def below_zero(self) -> set[str]:
        """Outcomes such as growth, which fall under zero. A percentage of one says nothing."""
        pairs = zip(self.outcome_types, self.observed, strict=True)
        return {outcome.name for outcome, values in pairs if outcome.signed and (values < 0).any()}

    @cached_property
    def days(self) -> Timeline:
        """The baseline's calendar in days, which is what edits apply to."""
        spans = self._known(self._part.panel.spans)
        return Timeline.of(spans, len(self.policies.names), self.grid.first_day(0))

    @cached_property
    def steps(self) -> Timeline:
        """The baseline's calendar in steps, which is what the model sees."""
        return self.days.in_steps(self.grid)

    @cached_property
    def usual_level(self) -> list[float]:
        """By policy: the median level of its spans in any system, or 1 if it has none."""
        spans = self._known(self._part.whole.spans)
        levels = (spans.level[spans.policy == policy] for policy in range(len(self.policies.names)))
        return [float(np.median(level)) if len(level) else 1.0 for level in levels]

    @cached_property
    def unmodelled_policies(self) -> list[str]:
        known = self._known(self._part.unmodelled)
        return [self._part.dataset_policies[policy] for policy in np.unique(known.policy)]

    def fitted(self, card: Card) -> tuple[Panel, int]:
        """The dataset, and how many of its steps were both known and fitted."""
        return self._part.whole, max(0, min(self.as_of, self.grid.step_of(card.until))) + 1

    def dates_of(self, steps: Index) -> list[date]:
        return list((self.grid.last_day(steps) + np.datetime64(self.grid.first)).tolist())

    def step_weights(self, steps: int | Index) -> np.ndarray:
        """By outcome: what each of so many steps counts for in their joint figure."""
        counts = np.ravel(steps).tolist()
        weights = [[outcome.step_weight(n) for n in counts] for outcome in self.outcome_types]
        return np.reshape(weights, (-1, *np.shape(steps)))

    def people_in(self, regions: Index, needed_by: str, field: str) -> np.ndarray:
        people = self.population[regions].astype(np.float64)
        if unknown := self.regions.of(regions[~(people > 0)]):
            raise InvalidInput(
                f"{needed_by} needs each region's population, which {listed(unknown)} lacks. "
                "Give it in the dataset's `regions` table.",
                field,
            )
        return np.asarray(people)

    def label(self, region: str) -> str:
        """A region's full name. A group's is its own."""
        return self._part.panel.labels.get(region, region)

    def group_of(self, regions: list[str]) -> str | None:
        """The group that has just these regions."""
        groups = self._part.panel.groups.items()
        return next((name for name, members in groups if set(members) == set(regions)), None)

    def _known(self, spans: Spans) -> Spans:
        return spans.known_on(self.grid.last_day(self.as_of))


def record_for(question: Question, panel: Panel, card: Card) -> Record:
    """The same object for the same data and day, since forecasters keep their work by it."""
    if panel.step != card.step:
        raise InvalidInput(
            f"The model takes a row a {card.step}, and this dataset has another step. "
            "Use a version of the dataset that it was trained on.",
            "dataset",
            question.dataset,
        )
    policies = tuple(policy.policy for policy in card.policies)
    part = _part(panel, policies, tuple(map(card.outcome, card.outcomes)), question.system)
    earliest = max(card.history_steps, 1) - 1
    if panel.steps <= earliest:
        raise InvalidInput(
            f"The model needs {card.history_steps} {card.step}s of history, and this dataset has "
            f"{panel.steps}. Use a longer version.",
            "dataset",
            question.dataset,
        )
    if question.as_of is None:
        return _record(part, max(part.last_observed, earliest))
    if not earliest <= (as_of := panel.step_of(question.as_of)) < panel.steps:
        why = "leaves the model too little history" if as_of < earliest else "is past the data"
        raise InvalidInput(
            f"`as_of` {question.as_of} {why}. "
            f"Use a date from {panel.date_of(earliest)} to {panel.last}.",
            "as_of",
            question.as_of.isoformat(),
        )
    return _record(part, as_of)


_record = lru_cache(_KEPT)(Record)


@lru_cache(_KEPT)
def _part(
    dataset: Panel, policies: tuple[str, ...], outcomes: tuple[Outcome, ...], system: str | None
) -> _Part:
    whole, systems = _on_axis(dataset, policies)
    if lacking := [one.name for one in outcomes if one.name not in dataset.columns]:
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
    return _Part(whole, panel, outcomes, unmodelled, dataset.policies)


@lru_cache(_KEPT)
def _on_axis(dataset: Panel, policies: tuple[str, ...]) -> tuple[Panel, Lookup]:
    systems = Lookup("system", list(dict.fromkeys(dataset.systems or ())))
    return dataset.with_policies(policies), systems
