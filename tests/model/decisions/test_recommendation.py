from dataclasses import replace
from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from model.core.errors import InvalidInput
from model.core.spans import Spans
from model.core.trained import Trained
from model.decisions.recommendation import check, recommend
from model.decisions.request import RecommendationRequest
from model.reports.tables.rows import totals
from model.scenarios.request import Scenario
from model.scenarios.resolve import resolve
from tests.model.scenarios.toy import (
    POLICIES,
    REGIONS,
    Multiplier,
    card_of,
    day,
    edit,
    panel_of,
    toy_model,
)

# Every pairing has been seen, and masks are still in force in the west.
SPANS = [
    *(("north", name, 20, 29) for name in POLICIES),
    *(("south", name, 30 + 10 * n, 39 + 10 * n) for n, name in enumerate(POLICIES)),
    ("west", "masks", 90, None),
]
PANEL = panel_of(SPANS)
EVERYTHING = [{"policy": name} for name in POLICIES]


def recommended(trained=None, panel=PANEL, report=lambda progress: None, **fields):
    usual = {"model": "m@1", "candidates": EVERYTHING, "end": day(107)}
    request = RecommendationRequest(**usual | fields)
    return recommend(request, panel, trained or toy_model(panel), report)


def added_by(plan, panel=PANEL, card=None):
    resolved = resolve(plan.scenario, panel, card or card_of(panel))
    calendar = resolved.calendar()
    return calendar, calendar - panel.held(len(calendar))


@pytest.mark.parametrize("budget", [3, 10, 17, 30])
def test_the_top_plan_is_close_to_the_best_that_trying_everything_finds(budget):
    prices, effects = np.array([3, 1, 1]), np.array([-0.4, -0.2, -0.1])
    stretches = [(0, 0), *combinations(range(4), 2)]
    best = np.zeros(budget + 1)
    for region, size in enumerate([100, 200, 300]):
        before = best.copy()
        for days in product(stretches, repeat=3):
            on = np.array([[a <= d < b for a, b in days] for d in range(3)])
            on[:, 1] &= region != 2
            if (cost := (on @ prices).sum()) <= budget:
                saved = -size * np.expm1(on @ effects).sum()
                best[cost:] = np.maximum(best[cost:], before[: budget + 1 - cost] + saved)

    candidates = [{"policy": n, "cost_per_day": p} for n, p in zip(POLICIES, prices, strict=True)]
    trained = toy_model(PANEL, Multiplier(doubt=0))
    top = recommended(trained, candidates=candidates, budget=budget, end=day(102)).plans[0]
    assert 0.95 * best[-1] <= -top.effect.median <= 1.0001 * best[-1]


@pytest.mark.parametrize("step_days", [1, 7])
@settings(max_examples=12)
@given(
    prices=st.lists(st.sampled_from([0.1, 1, 3.5, 0]), min_size=3, max_size=3),
    shortest=st.lists(st.integers(1, 12), min_size=3, max_size=3),
    earliest=st.lists(st.integers(95, 112), min_size=3, max_size=3),
    budget=st.integers(45, 200),
    exclusive=st.sampled_from([[POLICIES[:2]], [POLICIES], [POLICIES[:2], POLICIES[1:]], []]),
    regions=st.sampled_from([REGIONS, REGIONS[1:]]),
)
def test_every_plan_keeps_the_rules(
    step_days, prices, shortest, earliest, budget, exclusive, regions
):
    panel = panel_of(SPANS, steps=1 + 99 // step_days, step="day" if step_days == 1 else "week")
    card = card_of(panel, history=1)
    candidates = [
        {"policy": name, "cost_per_day": price, "shortest_days": days, "earliest_start": day(start)}
        for name, price, days, start in zip(POLICIES, prices, shortest, earliest, strict=True)
    ]
    rules = {"candidates": candidates, "budget": budget, "exclusive": exclusive, "regions": regions}
    found = recommended(Trained(Multiplier(), card), panel, end=day(133), **rules)
    assert found.plans or budget < 49
    for plan in found.plans + found.front:
        calendar, added = added_by(plan, panel, card)
        assert plan.cost == pytest.approx(step_days * (added @ prices).sum())
        assert plan.cost <= budget
        runs = Spans.of(np.pad(added, ((0, 1), (0, 0), (0, 0))))
        assert {REGIONS[region] for region in runs.region} <= set(regions)
        assert ((runs.end - runs.start + 1) * step_days >= np.take(shortest, runs.policy)).all()
        assert ((runs.start - 1) * step_days + 1 >= np.take(earliest, runs.policy)).all()
        for group in exclusive:
            columns = [POLICIES.index(name) for name in group]
            assert calendar[panel.steps :, :, columns].sum(axis=-1).max() <= 1


def test_no_two_plans_are_near_copies():
    plans = recommended(budget=40, plans=20).plans
    assert len(plans) > 5
    for better, plan in combinations(plans, 2):
        if better.policies == plan.policies:
            assert (
                plan.effect.median > 0.95 * better.effect.median or plan.cost < 0.95 * better.cost
            )


def test_plans_are_ranked_and_the_front_trades_cost_for_outcome():
    found = recommended(budget=40)
    effects = [plan.effect.median for plan in found.plans]
    assert effects == sorted(effects)
    assert len({tuple(plan.policies) for plan in found.plans}) > 1
    assert len(found.front) > 4
    assert found.front[-1] == found.plans[0]
    assert (np.diff([plan.cost for plan in found.front]) > 0).all()
    assert (np.diff([plan.effect.median for plan in found.front]) < 0).all()
    assert found.plans[0].probability_of_beating_baseline == 1


def test_a_small_budget_is_spent_to_the_day():
    found = recommended(candidates=EVERYTHING[:1], regions=["south"], budget=10, end=day(155))
    assert found.plans[0].cost == 10


def test_a_cheap_weak_policy_does_not_shut_out_a_strong_one():
    candidates = [{"policy": "closures"}, {"policy": "testing", "cost_per_day": 0.01}]
    found = recommended(candidates=candidates, exclusive=[["closures", "testing"]], budget=24)
    assert (found.plans[0].policies, found.plans[0].cost) == (["closures"], 24)


def test_no_plan_exploits_an_effect_that_the_evidence_cannot_support():
    unsure = Multiplier(effects=(-0.9, -0.2, -0.8), doubt=(0.1, 0.1, 2))
    found = recommended(toy_model(PANEL, unsure, closures={"grade": "none"}))
    assert {tuple(plan.policies) for plan in found.plans + found.front} == {("masks",)}
    closures, testing = found.left_out
    assert "cannot support" in closures.reason
    assert "chance that it helps is 73%" in testing.reason


def test_policies_that_are_supported_only_together_are_run_together():
    trained = toy_model(
        PANEL,
        closures={"grade": "none", "entangled_with": ["testing"]},
        testing={"grade": "none", "entangled_with": ["closures"]},
    )
    found = recommended(trained, budget=30)
    assert not found.left_out
    assert "closures" in found.plans[0].policies
    for plan in found.plans + found.front:
        _, added = added_by(plan)
        assert (added[..., 0] == added[..., 2]).all()


def test_with_nothing_to_gain_there_is_no_plan_and_each_candidate_has_its_reason():
    candidates = [
        {"policy": "closures", "shortest_days": 9},
        {"policy": "masks"},
        {"policy": "testing"},
    ]
    found = recommended(candidates=candidates, regions=["west"], goal="increase")
    assert found.plans == found.front == []
    for left_out, why in zip(
        found.left_out, ["No run of it fits", "already in force", "0%"], strict=True
    ):
        assert why in left_out.reason
    assert recommended(budget=0).plans == []


def test_a_plan_can_raise_an_outcome():
    trained = toy_model(PANEL, Multiplier(effects=(-0.4, 0.2, -0.1)))
    [top] = recommended(trained, goal="increase", plans=1).plans
    assert (top.policies, top.cost, top.probability_of_beating_baseline) == (["masks"], 16, 1)


def test_plans_can_begin_by_lifting_what_is_in_force():
    rules = {"exclusive": [["closures", "masks"]], "regions": ["west"], "budget": 8}
    assert recommended(**rules).plans[0].policies == ["testing"]
    top = recommended(edits=[edit("remove", start=100)], **rules).plans[0]
    assert added_by(top)[0][100:, 2].tolist() == [[1, 0, 0]] * 8


@pytest.mark.parametrize(
    ("fields", "says"),
    [
        ({"outcome": "case"}, "Did you mean 'cases'"),
        ({"candidates": EVERYTHING * 2}, "twice"),
        ({"exclusive": [["masks", "closure"]]}, "Did you mean 'closures'"),
        ({"end": day(50)}, "Give a `start`"),
    ],
)
def test_a_mistake_is_refused_before_any_rollout(fields, says):
    request = RecommendationRequest(**{"model": "m", "candidates": EVERYTHING} | fields)
    with pytest.raises(InvalidInput, match=says):
        check(request, PANEL, card_of(PANEL))


def test_a_search_reports_rising_progress_and_stops_when_the_report_raises():
    seen = []
    recommended(report=lambda progress: seen.append(progress.fraction))
    assert seen == sorted(seen)
    assert seen[-1] == pytest.approx(1)
    with pytest.raises(ZeroDivisionError):
        recommended(report=lambda progress: 1 / (progress.fraction < 0.5))


def test_a_cost_for_each_person_makes_a_large_region_dear():
    panel = replace(PANEL, population=np.array([1e5, 1e7, 1e7], np.float32))
    candidates = [{"policy": "closures", "cost_per_person_day": 0.001}]
    found = recommended(panel=panel, candidates=candidates, budget=1997)
    best = found.plans[0]
    assert best.edits == ["Add “closures” in north from 10 April 2020 to 17 April 2020"]
    assert best.cost == pytest.approx(800)
    assert best.cost_per_avoided.median == pytest.approx(800 / -best.effect.median, 1e-5)
    assert "a cost of at most 1,997" in found.question


def test_a_budget_too_small_for_any_run_is_named_as_the_cause():
    candidates = [{"policy": "closures", "cost_per_day": 333, "shortest_days": 6}]
    assert recommended(candidates=candidates, budget=1997).sentence == (
        "A budget of 1,997 is too small for any plan: the cheapest run of a policy costs 1,998."
    )
    [best, *_] = recommended(candidates=candidates, budget=1998).plans
    assert best.figures["cost"].value == "1,998"


def test_for_every_method_a_plan_submitted_as_it_is_gives_the_numbers_promised(
    trained, small_world, monkeypatch
):
    # A quick fit on so small a world is sure of nothing, and would rightly recommend nothing.
    monkeypatch.setattr("model.decisions.plans.levers.SURE_ENOUGH", 0)
    panel = small_world.panel
    trusted = [
        policy.model_copy(update={"grade": "good", "grades": {}})
        for policy in trained.card.policies
    ]
    trained = Trained(trained.forecaster, trained.card.model_copy(update={"policies": trusted}))
    fields = {
        "candidates": [{"policy": name, "shortest_days": 10} for name in panel.policies],
        "start": panel.date_of(30),
        "end": panel.date_of(49),
        "budget": 60,
    }
    # It may also get a sign wrong, and then its plans are found under the other goal.
    goals = [recommended(trained, panel, goal=goal, **fields) for goal in ("decrease", "increase")]
    plans = [plan for found in goals for plan in found.plans]
    assert plans
    for plan in plans:
        submitted = Scenario.model_validate_json(plan.scenario.model_dump_json())
        [[cases, _]] = totals([resolve(submitted, panel, trained.card)], trained.forecaster)
        assert cases["effect"] == pytest.approx(plan.effect.median, 1e-4)
