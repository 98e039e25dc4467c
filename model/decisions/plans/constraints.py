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
from model.scenarios.calendar.operations import Add
from model.scenarios.calendar.steps import days_between, steps_lasting
from model.scenarios.calendar.window import Window, choose_window
from model.scenarios.data.record import record_for
from model.scenarios.data.scope import prices_of
from model.scenarios.resolve import Resolved, Setting

Lever = tuple[int, ...]
"""Policies that a plan switches as one. Usually there is a single one."""

_SEGMENTS = 8
"""Runs begin and end on a grid that cuts the window into at most so many parts."""


@dataclass(frozen=True, eq=False)
class Run:
    lever: Lever
    steps: Window
    regions: Index


class Constraints:
    def __init__(self, request: RecommendationRequest, panel: Panel, card: Card) -> None:
        self.record = record = record_for(request, panel, card)
        window = choose_window(record, card, request.start, request.end, record.as_of + 1)
        if request.start is None and window.start <= record.as_of:
            raise InvalidInput(
                f"Plans start on {record.grid.date_of(record.as_of + 1)} by default, after `end` "
                f"{request.end}. Give a `start`, or an earlier `as_of`.",
                "end",
                str(request.end),
            )
        self.setting = Setting(request, panel, card, record, window)
        outcomes = record.outcome_names
        self.outcome = 0 if request.outcome is None else outcomes.one(request.outcome, "outcome")
        self.sign = 1 if request.goal == "decrease" else -1
        """The outcome times this is what a plan should lower."""

        self.budget = inf if request.budget is None else request.budget
        policies = record.policies.each([c.policy for c in request.candidates], "candidates")
        self.candidates = dict(zip(policies, request.candidates, strict=True))
        self.unplanned = self.setting.resolve(request.edits)
        """The calendar to which plans add."""
        self._regions = record.regions.some(request.regions, "regions")
        if ruled := [r for r in self.unplanned.world.rules.values() if r.policy in policies]:
            name = record.policies.names[ruled[0].policy]
            message = f"A rule in `edits` decides {name!r}, so it cannot be a candidate too."
            raise InvalidInput(message, "candidates", name)
        self._prices = np.zeros((len(card.policies), len(record.regions.names)))
        self._prices[policies] = [*prices_of(request.candidates, record, "candidates").values()]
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
        grid, stop = self.record.grid, self.setting.window.end + 1
        candidates = [self.candidates[policy] for policy in lever]
        shortest = steps_lasting(grid, max(c.shortest_days for c in candidates))
        earliest = max(
            self.setting.window.start,
            self.setting.card.history_steps,
            # All of a step must come on or after the earliest start.
            *(
                grid.holding(grid.day_of(day) - 1) + 1
                for c in candidates
                if (day := c.earliest_start)
            ),
        )
        cuts = [*range(earliest, stop, max(1, -((earliest - stop) // _SEGMENTS))), stop]
        lengths = {(start, after - start) for start, after in combinations(cuts, 2)}
        lengths |= set(product(cuts[:-1], self._affordable_steps(lever)))
        stretches = {(start, start + max(length, shortest)) for start, length in lengths}
        return [
            run
            for start, after in sorted(stretches, key=lambda days: (days[0] - days[1], days))
            if after <= stop and len((run := self._where_free(lever, start, after - 1)).regions)
        ]

    def _affordable_steps(self, lever: Lever) -> list[int]:
        """What the whole budget buys in one region and in all, which the grid would round down."""
        prices = self._prices[list(lever)].sum(axis=0)[self._regions] * self.record.grid.mean_days
        costs = [prices.min(), prices.max(), prices.sum()]
        steps = len(self.setting.window.steps)
        return [max(1, int(self.budget / cost)) for cost in costs if self.budget < cost * steps]

    def _where_free(self, lever: Lever, start: int, end: int) -> Run:
        rivals = [rival for policy, rival in self._exclusive if policy in lever]
        days_on = self.unplanned.world.timeline.days_on(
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
                start=record.grid.first_date_in(run.steps.start),
                end=record.grid.date_of(run.steps.end),
            )
            for run in runs
            for policy in run.lever
        ]
        return self.setting.resolve([*self.unplanned.scenario.edits, *edits])

    def added(self, plan: Resolved) -> tuple[Index, np.ndarray]:
        """By region: the policy-days that a plan adds, and their cost."""
        spans = plan.world.timeline.changes_from(self.unplanned.world.timeline)
        days = days_between(self.record.grid, spans.start, spans.end)
        regions = len(self.record.regions.names)
        return (
            np.bincount(spans.region, days, regions),
            np.bincount(spans.region, days * self._prices[spans.policy, spans.region], regions),
        )
