"""What a plan may do, and what it costs."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import combinations, permutations, product
from math import inf

import numpy as np

from model.core.axes import Index
from model.core.card import Card
from model.core.errors import InvalidInput
from model.core.panel import Panel
from model.decisions.request import RecommendationRequest
from model.decisions.setting import Setting
from model.scenarios.lookup import Lookup
from model.scenarios.record import record_for
from model.scenarios.request import Add
from model.scenarios.resolve import Resolved
from model.scenarios.window import Window, choose_window

Lever = tuple[int, ...]
"""Policies that a plan switches as one. Usually there is a single one."""

_SEGMENTS = 8
"""Runs begin and end on a grid that cuts the window into at most so many parts."""


@dataclass(frozen=True, eq=False)
class Run:
    lever: Lever
    steps: Window
    regions: Index


class Rules:
    def __init__(self, request: RecommendationRequest, panel: Panel, card: Card) -> None:
        self.record = record = record_for(request, panel, card)
        window = choose_window(record, request.start, request.end, record.as_of + 1)
        if request.start is None and window.start <= record.as_of:
            raise InvalidInput(
                f"Plans start on {record.date_of(record.as_of + 1)} by default, after `end` "
                f"{request.end}. Give a `start`, or an earlier `as_of`.",
                "end",
                str(request.end),
            )
        self.setting = Setting(request, panel, card, record, window)
        outcomes = Lookup("outcome", record.outcomes)
        self.outcome = 0 if request.outcome is None else outcomes.one(request.outcome, "outcome")
        self.sign = 1 if request.goal == "decrease" else -1
        """The outcome times this is what a plan should lower."""

        self.budget = inf if request.budget is None else request.budget
        policies = record.policies.each([c.policy for c in request.candidates], "candidates")
        self.candidates = dict(zip(policies, request.candidates, strict=True))
        self.unplanned = self.setting.resolve(request.edits)
        """The calendar to which plans add."""
        self._regions = record.regions.some(request.regions, "regions")
        self._prices = np.zeros(len(card.policies))
        self._prices[policies] = [candidate.cost_per_day for candidate in request.candidates]
        self._exclusive = {
            pair
            for group in request.exclusive
            for pair in permutations(record.policies.each(group, "exclusive"), 2)
        }

    def exclude(self, some: Lever, others: Lever) -> bool:
        """Whether a policy of one may not be on together with a policy of the other."""
        return any((policy, other) in self._exclusive for policy in some for other in others)

    def runs(self, lever: Lever) -> list[Run]:
        """The stretches for which it may be on, longest first, and the regions free for each."""
        record, stop = self.record, self.setting.window.end + 1
        candidates = [self.candidates[policy] for policy in lever]
        shortest = -(-max(c.shortest_days for c in candidates) // record.step_days)
        earliest = max(
            self.setting.window.start,
            self.setting.card.history_steps,
            # All of a week must come on or after the earliest start.
            *(
                -(-(record.day_of(c.earliest_start) - 1) // record.step_days) + 1
                for c in candidates
                if c.earliest_start
            ),
        )
        grid = [*range(earliest, stop, max(1, -((earliest - stop) // _SEGMENTS))), stop]
        lengths = {(start, after - start) for start, after in combinations(grid, 2)}
        lengths |= set(product(grid[:-1], self._affordable_steps(lever)))
        stretches = {(start, start + max(length, shortest)) for start, length in lengths}
        return [
            run
            for start, after in sorted(stretches, key=lambda days: (days[0] - days[1], days))
            if after <= stop and len((run := self._where_free(lever, start, after - 1)).regions)
        ]

    def _affordable_steps(self, lever: Lever) -> list[int]:
        """What the whole budget buys in one region and in all, which the grid would round down."""
        price = self._prices[list(lever)].sum() * self.record.step_days
        costs = [price, price * len(self._regions)]
        steps = len(self.setting.window.steps)
        return [int(self.budget / cost) for cost in costs if cost <= self.budget < cost * steps]

    def _where_free(self, lever: Lever, start: int, end: int) -> Run:
        rivals = [rival for policy, rival in self._exclusive if policy in lever]
        days_on = self.unplanned.timeline.days_on(
            np.array(rivals, np.int64), self._regions, np.array(start), np.array(end)
        )
        return Run(lever, Window(start, end), self._regions[~days_on.any(axis=0)])

    def resolve(self, runs: Iterable[Run]) -> Resolved:
        record = self.record
        everywhere = len(record.regions.names)
        edits = [
            Add(
                op="add",
                policy=record.policies.names[policy],
                level=self.candidates[policy].level,
                regions=tuple(record.regions.of(run.regions))
                if len(run.regions) < everywhere
                else None,
                start=record.first_date_in(run.steps.start),
                end=record.date_of(run.steps.end),
            )
            for run in runs
            for policy in run.lever
        ]
        return self.setting.resolve([*self.unplanned.scenario.edits, *edits])

    def added(self, plan: Resolved) -> tuple[Index, np.ndarray]:
        """By region: the policy-days that a plan adds, and their cost."""
        spans = plan.timeline.changes_from(self.unplanned.timeline)
        days = (spans.end - spans.start + 1) * self.record.step_days
        regions = len(self.record.regions.names)
        return (
            np.bincount(spans.region, days, regions),
            np.bincount(spans.region, days * self._prices[spans.policy], regions),
        )
