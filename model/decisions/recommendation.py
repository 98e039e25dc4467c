"""What should we do: ranked plans, and the front of cost against outcome."""

from collections.abc import Iterator
from math import isclose

import numpy as np

from model.core.card import Card
from model.core.errors import NonFinite
from model.core.forecaster import DIVERGED
from model.core.options import Progress, Report
from model.core.panel import Panel
from model.core.trained import Trained
from model.decisions.answer import Plan, Recommendation
from model.decisions.plans.constraints import Constraints
from model.decisions.plans.levers import Levers, unsupported
from model.decisions.plans.search import Menu, promising
from model.decisions.plans.telling import plan_of, question_of, verdict
from model.decisions.request import RecommendationRequest
from model.reports.words.cautions import about_the_basis, about_the_edits
from model.reports.words.notes import notes
from model.scenarios.limits import MAX_EDITS
from model.scenarios.numbers.totals import summaries_of, totals_of
from model.scenarios.resolve import Resolved

ALIKE = 0.05
"""Plans of the same policies whose effects and costs lie this close are near copies."""


def check(request: RecommendationRequest, panel: Panel, card: Card) -> None:
    Constraints(request, panel, card)


def recommend(
    request: RecommendationRequest, panel: Panel, trained: Trained, report: Report
) -> Recommendation:
    limits, forecaster = Constraints(request, panel, trained.card), trained.forecaster
    levers = Levers(limits, forecaster, lambda: report(Progress(0, "evidence")))
    menu = levers.menu(lambda share: report(Progress(0.75 * share, "timings of each policy")))
    found = {plan.digest: plan for plan in _search(limits, levers, menu, report)}
    tried = [limits.unplanned, *found.values()]

    sums = totals_of(forecaster, limits.unplanned.scope.over, [one.alternative for one in tried])
    if not np.isfinite(sums.effect).all():
        raise NonFinite(DIVERGED)
    effects, outcome = sums.effect[:, limits.outcome], limits.record.outcomes[limits.outcome]
    summaries = [one[outcome] for one in summaries_of(sums, forecaster.credited, limits.record)]
    plans = []
    for resolved, numbers, draws in zip(tried, summaries, effects, strict=True):
        plans.append(plan_of(limits, resolved, numbers, draws, effects[0]))
        report(Progress(0.9 + 0.1 * len(plans) / len(tried), "plans"))

    def burden(plan: Plan) -> float:
        return limits.sign * plan.effect.median

    plans = [plan for plan in plans if burden(plan) < burden(plans[0])]
    plans.sort(key=lambda plan: (burden(plan), plan.cost))
    front: list[Plan] = []
    for plan in plans:
        if not front or plan.cost < front[-1].cost:
            front.append(plan)
    leading = limits.setting.resolve(plans[0].scenario.edits) if plans else limits.unplanned
    return Recommendation(
        **limits.setting.heading,
        question=question_of(limits, request),
        sentence=verdict(limits, plans, menu),
        outcome=outcome,
        budget=request.budget,
        baseline=summaries[0]["baseline"],
        plans=sorted(_varied(plans)[: request.plans], key=burden),
        front=front[::-1],
        left_out=levers.left_out,
        cautions=[
            *(plans[0].cautions if plans else ()),
            *about_the_edits(limits.unplanned),
            *about_the_basis(leading),
        ],
        notes=notes(leading),
    )


def _search(
    limits: Constraints, levers: Levers, menu: Menu | None, report: Report
) -> Iterator[Resolved]:
    """Plans fitted to each region, and simpler ones that do the same everywhere."""
    if menu is None:
        return
    for searched in (menu, menu.pooled()):
        for choice in promising(searched, limits.budget):
            report(Progress(0.8, "search"))
            runs = levers.runs_of(choice, menu)
            policies = [policy for run in runs for policy in run.lever]
            if 0 < len(policies) <= MAX_EDITS - len(limits.unplanned.scenario.edits):
                plan = limits.resolve(runs)
                if not unsupported(limits, plan, policies):
                    yield plan


def _varied(ranked: list[Plan]) -> list[Plan]:
    """Each set of policies' best plan first, and no near copies, which offer no real choice."""
    best: list[Plan] = []
    rest: list[Plan] = []
    for plan in ranked:
        alike = [better for better in best + rest if better.policies == plan.policies]
        if not any(_copies(plan, better) for better in alike):
            (rest if alike else best).append(plan)
    return best + rest


def _copies(plan: Plan, better: Plan) -> bool:
    same_effect = isclose(plan.effect.median, better.effect.median, rel_tol=ALIKE)
    return same_effect and plan.cost >= (1 - ALIKE) * better.cost
