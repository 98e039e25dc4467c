"""Attributions and recommendations against the truth: `python -m benchmarks.decisions --help`."""

import time
from collections.abc import Iterable, Iterator
from copy import deepcopy

import numpy as np

from benchmarks.effects import arguments
from benchmarks.fitting import with_card
from benchmarks.report import table
from benchmarks.summed import summed
from model.core.axes import Calendar, Values
from model.core.forecaster import Alternative, Rollout
from model.core.options import Progress
from model.core.panel import Panel
from model.core.trained import Trained
from model.decisions.attribution import attribute
from model.decisions.recommendation import recommend
from model.decisions.request import AttributionRequest, Candidate, RecommendationRequest
from model.scenarios.resolve import resolve
from model.simulators.epidemic import World, WorldSpec, simulate
from model.simulators.epidemic.outbreak import Outbreak

DAYS = 56
SHORTEST_DAYS = 7
BUDGET_SHARE = 0.02
"""Of the cost of every policy everywhere throughout. With much more, any plan ends the wave."""
CLIMBS = 2000


class Oracle:
    """The simulator as a forecaster, for calendars that differ from `start` on."""

    def __init__(self, world: World, start: int) -> None:
        self.outcomes, self._start = world.panel.columns, start
        self._outbreak = Outbreak(world.spec, world.geography, world.truth)
        for in_force in world.panel.calendar[:start]:
            self._outbreak.advance(in_force)

    def expected(self, calendar: Calendar) -> Values:
        outbreak = deepcopy(self._outbreak)
        return np.stack([outbreak.advance(in_force) for in_force in calendar[self._start :]])

    credited, totals = np.zeros(1, bool), summed

    def roll_out(self, history: Panel, alternatives: Iterable[Alternative]) -> Iterator[Rollout]:
        for alternative in alternatives:
            calendar = alternative.calendar(history)
            pair = (self.expected(c) for c in (history.held(len(calendar)), calendar))
            yield Rollout(*(values.transpose(2, 0, 1)[..., None] for values in pair))


def _omniscient(trained: Trained, oracle: Oracle) -> Trained:
    policies = [policy.model_copy(update={"grade": "good"}) for policy in trained.card.policies]
    return Trained(oracle, trained.card.model_copy(update={"policies": policies}))


def _quietly(progress: Progress) -> None:
    pass


def attribution_scores(world: World, trained: Trained, weeks: int) -> dict[str, float]:
    """From the middle of the data. Pairs are ranked by their interaction on the log scale."""
    panel, start = world.panel, world.panel.steps // 2
    request = AttributionRequest(
        model="m", start=panel.date_of(start), end=panel.date_of(start + 7 * weeks - 1)
    )
    found, true = (
        attribute(request, panel, model, _quietly).outcomes["cases"]
        for model in (trained, _omniscient(trained, Oracle(world, start)))
    )
    ratio = found.count.interaction.median / true.count.interaction.median
    pairs = sorted(found.log.pairs, key=lambda pair: -abs(pair.interaction.median))
    rank = 1 + [set(pair.policies) for pair in pairs].index(set(world.truth.interaction or ()))
    return {
        f"{weeks} weeks: interaction / true": ratio,
        f"{weeks} weeks: planted pair's rank": rank,
    }


def recommendation_scores(world: World, trained: Trained) -> dict[str, float]:
    """For the eight weeks after the data, against the best plan that the simulator itself finds."""
    panel, oracle = world.panel, Oracle(world, world.panel.steps)
    prices = np.random.default_rng(world.spec.seed).integers(1, 4, len(panel.policies))
    budget = BUDGET_SHARE * prices.sum() * len(panel.regions) * DAYS
    request = RecommendationRequest(
        model="m",
        candidates=tuple(
            Candidate(policy=policy, cost_per_day=price, shortest_days=SHORTEST_DAYS)
            for policy, price in zip(panel.policies, prices.tolist(), strict=True)
        ),
        budget=budget,
        end=panel.date_of(panel.steps + DAYS - 1),
    )
    held = panel.held(panel.steps + DAYS)

    def top_plan(model: Trained) -> Calendar:
        plans = recommend(request, panel, model, _quietly).plans
        return resolve(plans[0].scenario, panel, model.card).calendar() if plans else held

    def benefit(calendar: Calendar) -> float:
        return float((oracle.expected(held) - oracle.expected(calendar))[..., 0].sum())

    began = time.process_time()
    ours = top_plan(trained)
    seconds = time.process_time() - began
    informed = top_plan(_omniscient(trained, oracle))
    best = benefit(_climb(oracle, max(ours, informed, key=benefit), held, prices, budget))
    return {
        "top plan / best": benefit(ours) / best,
        "with true effects": benefit(informed) / best,
        "search, CPU s": seconds,
    }


def _climb(
    oracle: Oracle, plan: Calendar, held: Calendar, prices: np.ndarray, budget: float
) -> Calendar:
    """Improve a plan by random trades of days, so that the best rests on more than our search."""
    random, least = np.random.default_rng(0), oracle.expected(plan)[..., 0].sum()
    free = np.argwhere(held[-1] == 0)
    for _ in range(CLIMBS):
        tried = plan.copy()
        future, days = tried[-DAYS:], int(random.choice([2, 4, SHORTEST_DAYS, 14]))
        region, policy = random.choice(free)
        gaining = future[:, region, policy]
        first = gaining.argmax()
        days = days if gaining.any() else max(days, SHORTEST_DAYS)
        gaining[max(0, first - days) : first + int(gaining.sum()) + days * (first == 0)] = 1
        while ((future - held[-1]) @ prices).sum() > budget:
            region, policy = random.choice(np.argwhere((future > held[-1]).any(axis=0)))
            on = np.flatnonzero(future[:, region, policy])
            future[on[-days:] if len(on) >= days + SHORTEST_DAYS else on, region, policy] = 0
        if (total := oracle.expected(tried)[..., 0].sum()) < least:
            plan, least = tried, total
    return plan


def main() -> None:
    given = arguments(worlds=10, regions=50, days=300).parse_args()
    found = []
    for seed in range(given.seed, given.seed + given.worlds):
        world = simulate(
            WorldSpec(seed=seed, regions=given.regions, days=given.days, interaction=True)
        )
        trained = with_card(world.panel, given.method, given.changes)
        found.append(
            attribution_scores(world, trained, 4)
            | attribution_scores(world, trained, 8)
            | recommendation_scores(world, trained)
        )
    values = np.array([list(row.values()) for row in found])
    rows = [[given.seed + i, *row.values()] for i, row in enumerate(found)]
    table(["World", *found[0]], [*rows, ["median", *np.median(values, axis=0).tolist()]])


if __name__ == "__main__":
    main()
