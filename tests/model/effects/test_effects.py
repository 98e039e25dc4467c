"""The default method's effects against simulated truth. These need the response alone."""

from dataclasses import replace

import numpy as np
import pytest

from benchmarks.effects import removal_errors, spillover
from benchmarks.fitting import responding
from benchmarks.worlds import ask, removed
from model.compute.run import Run
from model.core.forecaster import roll_out_calendar
from model.core.spans import Spans
from model.evaluation.grades import policy_cards
from model.simulators.epidemic import WorldSpec, simulate

START = 130


def interval(world, method, *policies):
    columns = [world.panel.policies.index(name) for name in policies]
    draws, truth = ask(world, method, removed(world, columns, START, 4), START).total(4)
    return *np.quantile(draws, [0.05, 0.95]), truth


@pytest.fixture(scope="module")
def world():
    return simulate(WorldSpec(seed=11, regions=40, days=260, interaction=True, reactivity=3))


@pytest.fixture(scope="module")
def method(world):
    return responding(world.panel)


@pytest.fixture(scope="module")
def tangled():
    world = simulate(
        WorldSpec(seed=12, regions=40, days=260, policies=7, harmful=True, together=True)
    )
    return world, responding(world.panel)


def test_effects_are_recovered_although_governments_react_to_cases(world, method):
    errors = removal_errors(world, method, 12)
    assert errors["week 4"] < 0.2
    assert errors["week 12"] < 0.3
    assert errors["deaths, week 12"] < 0.3


def test_spillover_has_the_right_sign_and_size(world, method):
    assert 0.5 < spillover(world, method) < 2


def test_a_useless_policy_adopted_as_cases_rise_gets_an_interval_around_zero(world, method):
    lower, upper, _ = interval(world, method, world.truth.useless)
    assert lower < 0 < upper


def test_nine_bounds_in_ten_lie_within_a_tenth_of_a_width_of_a_thousand_draws(world, method):
    many, shares = responding(world.panel, draws=1000), []
    for policy in world.panel.policies:
        few, exact = (np.array(interval(world, m, policy)[:2]) for m in (method, many))
        shares += list(abs(few - exact) / np.diff(exact))
    assert np.mean(np.array(shares) < 0.1) >= 0.9
    assert np.mean(shares) < 0.05


def test_policies_that_always_came_together_are_uncertain_alone_and_sharp_jointly(tangled):
    world, method = tangled
    pair = world.truth.together
    alone, both = (
        np.log1p(interval(world, method, pair[0])),
        np.log1p(interval(world, method, *pair)),
    )
    assert alone[1] - alone[0] > 2.5 * (both[1] - both[0])
    assert alone[0] < alone[2] < alone[1]
    cards = policy_cards(method, world.panel, method.diagnose(world.panel, 3, Run()))
    card = next(card for card in cards if card.policy == pair[0])
    assert (card.grade, card.joint_grade, card.entangled_with) == ("none", "good", [pair[1]])
    assert pair[1].replace("_", " ") in card.reasons[0]


def test_a_harmful_policy_is_detected(tangled):
    world, method = tangled
    assert interval(world, method, world.truth.harmful)[1] < 0


def test_a_declared_direction_holds_in_every_draw_even_against_the_data(tangled):
    world, harmful = tangled[0], tangled[0].truth.harmful
    method = responding(world.panel, directions={harmful: "decrease"})
    calendar = removed(world, [world.panel.policies.index(harmful)], START, 4)
    rollout = roll_out_calendar(method, world.panel, calendar, START)
    assert ((rollout.scenario - rollout.baseline).sum((1, 2)) >= 0).all()


def test_placebo_checks_pass_on_true_dates_and_catch_a_policy_recorded_late(world, method):
    panel = world.panel
    assert all(check.passed for check in method.diagnose(panel, 5, Run()).placebos)
    strongest = panel.policies.index(min(world.truth.effects, key=world.truth.effects.get))
    calendar = panel.calendar.copy()
    calendar[21:, :, strongest] = panel.calendar[:-21, :, strongest]
    misdated = replace(panel, spans=Spans.of(calendar))
    late = responding(misdated, outcomes=["cases"])
    check = late.diagnose(misdated, 5, Run()).placebos[strongest]
    assert check.lead < -check.lead_limit
    assert not check.passed
