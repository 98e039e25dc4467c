"""Plans in words and figures."""

import numpy as np

from model.core.words import listed, period, quoted
from model.decisions.answer import Plan
from model.decisions.plans.constraints import Constraints
from model.decisions.plans.search import Menu
from model.decisions.request import RecommendationRequest
from model.reports.figures import amount, chance, exact, percent, shown, stated
from model.reports.words.cautions import about_the_effect, about_the_grade
from model.reports.words.question import describe, places
from model.reports.words.sentence import Numbers, Telling
from model.reports.words.summary import unit_cost
from model.scenarios.evidence.grade import evidence, joint_grade
from model.scenarios.numbers.costs import cost_per_avoided
from model.scenarios.numbers.draws import partly_named
from model.scenarios.resolve import Resolved


def plan_of(
    limits: Constraints, plan: Resolved, numbers: Numbers, effect: np.ndarray, unplanned: np.ndarray
) -> Plan:
    """`effect` holds the plan's draws, and `unplanned` those of the free edits alone."""
    outcome = limits.record.outcome_types[limits.outcome]
    grounds = evidence(plan, {outcome.name: numbers})
    added = plan.world.timeline.changes_from(limits.unplanned.world.timeline)
    cost = float(f"{limits.added(plan)[1].sum():.12g}")
    per_avoided = partly_named(
        cost_per_avoided(np.array([cost]), limits.sign * (unplanned - effect))
    )
    helps = float(np.mean(limits.sign * effect < 0))
    figures = {
        "cost": stated("Cost", exact(cost)),
        "effect": shown("Effect", numbers["effect"]),
        "total": shown("With the plan", numbers["scenario"], amount),
        "probability_of_beating_baseline": stated("Chance that it helps", chance(helps)),
    }
    telling, share = Telling(plan, outcome), numbers["relative_effect"]
    if share and telling.has_percent:
        figures["relative_effect"] = shown("Change", share, percent)
    if per_avoided:
        label = "Cost per {} avoided" if limits.sign > 0 else "Cost per extra {}"
        figures["cost_per_avoided"] = unit_cost(label, telling, per_avoided)
    return Plan(
        scenario=plan.scenario,
        edits=[describe(edit, plan) for edit in plan.scenario.edits],
        policies=limits.record.policies.of(np.unique(added.policy)),
        cost=cost,
        total=numbers["scenario"],
        effect=numbers["effect"],
        relative_effect=share,
        cost_per_avoided=per_avoided,
        probability_of_beating_baseline=helps,
        sentence=telling.sentence(numbers),
        figures=figures,
        cautions=[
            *about_the_grade(plan.card, outcome.name, joint_grade(plan, grounds, outcome.name)),
            *about_the_effect(plan.card, outcome.name, numbers),
        ],
        evidence=grounds,
    )


def question_of(limits: Constraints, request: RecommendationRequest) -> str:
    record, window = limits.record, limits.setting.window
    policies = listed([quoted(record.policies.names[one]) for one in limits.candidates], None)
    budget = "at any cost"
    if request.budget is not None:
        budget = f"at a cost of at most {exact(request.budget)}"
    outcome = limits.unplanned.card.said(record.outcomes[limits.outcome])
    begun = "".join(f" First: {describe(edit, limits.unplanned)}." for edit in request.edits)
    return (
        f"How to {request.goal} {outcome} with {policies} in "
        f"{places(record, request.regions)}, {period(record.grid, window.start, window.end)}, "
        f"{budget}.{begun}"
    )


def verdict(limits: Constraints, plans: list[Plan], menu: Menu | None) -> str:
    """The best plan, or why there is none."""
    if plans:
        policies = listed([*map(quoted, plans[0].policies)], None)
        cost = exact(plans[0].cost)
        return f"The best plan adds {policies}, at a cost of {cost}. {plans[0].sentence}"
    if menu is None:
        return "There is no plan, because every candidate had to be left out."
    if (cheapest := float(menu.cost[..., 1:].min())) > limits.budget:
        return (
            f"A budget of {exact(limits.budget)} is too small for any plan: the cheapest run of a "
            f"policy costs {exact(cheapest)}."
        )
    return "No plan that the evidence supports would help, within this budget and these limits."
