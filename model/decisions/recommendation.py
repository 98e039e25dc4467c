"""What should we do: ranked plans, and the front of cost against outcome."""

from collections.abc import Iterator
from math import isclose

import numpy as np

from model.core.card import Card, Interval
from model.core.errors import NonFinite
from model.core.forecaster import DIVERGED
from model.core.options import Progress, Report
from model.core.panel import Panel
from model.core.trained import Trained
from model.decisions.answer import Plan, Recommendation
from model.decisions.levers import Levers, unsupported
from model.decisions.request import RecommendationRequest
from model.decisions.rules import Rules
from model.decisions.search import promising
from model.reports.notes import notes
from model.reports.wording import effect_sentence
from model.scenarios.draws import Paired, interval, named
from model.scenarios.evidence import evidence
from model.scenarios.limits import MAX_EDITS
from model.scenarios.resolve import Resolved

ALIKE = 0.05
"""Plans of the same policies whose effects and costs lie this close are near copies."""


def check(request: RecommendationRequest, panel: Panel, card: Card) -> None:
    Rules(request, panel, card)


def recommend(
    request: RecommendationRequest, panel: Panel, trained: Trained, report: Report
) -> Recommendation:
    rules = Rules(request, panel, trained.card)
    report(Progress(0, "evidence"))
    levers = Levers(rules, trained.forecaster)
    found = {plan.digest: plan for plan in _search(rules, levers, report)}
    tried = [rules.unplanned, *found.values()]

    sums = trained.forecaster.totals(rules.record.history, [plan.alternative for plan in tried])
    if not np.isfinite(sums.effect).all():
        raise NonFinite(DIVERGED)
    report(Progress(1, "plans"))
    totals = [*map(Paired, sums.baseline[:, rules.outcome], sums.effect[:, rules.outcome])]
    unplanned, *plans = (_plan(rules, *pair) for pair in zip(tried, totals, strict=True))

    def burden(plan: Plan) -> float:
        return rules.sign * plan.effect.median

    plans = [plan for plan in plans if burden(plan) < burden(unplanned)]
    plans.sort(key=lambda plan: (burden(plan), plan.cost))
    front: list[Plan] = []
    for plan in plans:
        if not front or plan.cost < front[-1].cost:
            front.append(plan)
    leading = rules.setting.resolve(plans[0].scenario.edits) if plans else rules.unplanned
    return Recommendation(
        **rules.setting.heading,
        outcome=rules.record.outcomes[rules.outcome],
        budget=request.budget,
        baseline=Interval(**named(interval(totals[0].baseline))),
        plans=sorted(_varied(plans)[: request.plans], key=burden),
        front=front[::-1],
        left_out=levers.left_out,
        notes=notes(leading),
    )


def _search(rules: Rules, levers: Levers, report: Report) -> Iterator[Resolved]:
    """Plans fitted to each region, and simpler ones that do the same everywhere."""
    if not levers.runs:
        return
    menu = levers.menu(lambda share: report(Progress(0.75 * share, "timings of each policy")))
    for searched in (menu, menu.pooled()):
        for choice in promising(searched, rules.budget):
            report(Progress(0.8, "search"))
            runs = levers.runs_of(choice, menu)
            policies = [policy for run in runs for policy in run.lever]
            if 0 < len(policies) <= MAX_EDITS - len(rules.unplanned.scenario.edits):
                plan = rules.resolve(runs)
                if not unsupported(plan, policies):
                    yield plan


def _plan(rules: Rules, plan: Resolved, total: Paired) -> Plan:
    _, scenario, effect = total.intervals()
    relative = total.relative_interval()
    added = plan.timeline.changes_from(rules.unplanned.timeline)
    return Plan(
        scenario=plan.scenario,
        policies=rules.record.policies.of(np.unique(added.policy)),
        cost=float(f"{rules.added(plan)[1].sum():.12g}"),
        total=Interval(**named(scenario)),
        effect=Interval(**named(effect)),
        relative_effect=None if np.isnan(relative[0]) else Interval(**named(relative)),
        probability_of_beating_baseline=float(np.mean(rules.sign * total.effect < 0)),
        sentence=effect_sentence(plan, rules.record.outcomes[rules.outcome], effect.tolist()),
        evidence=evidence(plan),
    )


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
