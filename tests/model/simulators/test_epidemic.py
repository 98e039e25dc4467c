import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pydantic import ValidationError

from model.simulators.epidemic import WorldSpec, simulate
from model.simulators.epidemic.behaviour import Behaviour
from model.simulators.epidemic.truth import draw_truth

EVERY_FEATURE = dict.fromkeys(["interaction", "fatigue", "harmful", "nested", "together"], True)


def log_ratio_after_removing(world, policy, start, regions=slice(None)):
    edited = world.panel.calendar.copy()
    edited[start:, regions, world.panel.policies.index(policy)] = 0
    return np.log(world.replay(edited) / world.replay(world.panel.calendar))


def test_a_seed_fixes_the_world():
    first, again, other = (simulate(WorldSpec(seed=seed, regions=8)) for seed in (1, 1, 2))
    assert_array_equal(first.panel.values, again.panel.values)
    assert first.truth == again.truth != other.truth


@pytest.mark.parametrize("step", ["day", "week"])
@pytest.mark.parametrize("mechanism", ["renewal", "seir"])
def test_reports_scatter_around_the_replay_of_the_factual_calendar(step, mechanism):
    world = simulate(WorldSpec(step=step, mechanism=mechanism, missing=0, backlogs=0))
    reported, expected = world.panel.values, world.replay(world.panel.calendar)
    assert_allclose(reported.sum(axis=(0, 1)), expected.sum(axis=(0, 1)), rtol=0.02)
    large = expected > 200
    assert np.log(reported[large] / expected[large]).std() < 0.22


def test_a_longer_replay_leaves_the_days_of_a_shorter_one_as_they_were():
    world = simulate(WorldSpec(regions=8, days=100))
    assert_array_equal(
        world.replay(world.panel.held(465))[:100], world.replay(world.panel.calendar)
    )


def test_removing_a_policy_acts_later_and_in_the_planted_direction():
    world = simulate(WorldSpec(harmful=True))
    helpful, useless, harmful = (
        log_ratio_after_removing(world, policy, start=100)
        for policy in ("masks", world.truth.useless, world.truth.harmful)
    )
    assert not helpful[:101].any()
    assert not useless.any()
    assert harmful[121:128].mean() < -0.05 < 0.05 < helpful[121:128].mean()
    cases, deaths = helpful[114].mean(axis=0)
    assert cases > 2 * deaths


def test_an_edit_spills_over_only_along_flows():
    for mixing, spills in [(0, False), (0.05, True)]:
        world = simulate(WorldSpec(regions=8, mixing=mixing))
        ratio = log_ratio_after_removing(world, "masks", start=0, regions=0)
        assert ratio[:, 0].any()
        assert ratio[:, 1:].any() == spills


@pytest.mark.parametrize("seed", range(6))
def test_epidemics_stay_alive_and_policies_switch_a_few_times(seed):
    panel = simulate(WorldSpec(seed=seed, **(EVERY_FEATURE if seed % 2 else {}))).panel
    per_100k = panel.values[-60:, :, 0] / panel.population * 1e5
    assert 2 < np.nanmedian(per_100k) < 100
    assert 2 < np.abs(np.diff(panel.calendar, axis=0)).sum(axis=0).mean() < 6


def test_even_the_useless_policy_starts_when_cases_have_been_rising():
    def rise_before_starts(reactivity):
        world = simulate(WorldSpec(reactivity=reactivity))
        spans, cases = world.panel.spans, world.replay(world.panel.calendar)[..., 0]
        useless = spans.policy == world.panel.policies.index(world.truth.useless)
        starts = spans.take(useless & (spans.start > 90))
        return np.log(cases[starts.start, starts.region] / cases[starts.start - 14, starts.region])

    assert rise_before_starts(4).mean() > rise_before_starts(0).mean() + 0.2


def test_nested_and_joint_policies_keep_their_pattern():
    world = simulate(WorldSpec(policies=8, **EVERY_FEATURE))
    calendar = np.moveaxis(world.panel.calendar, 2, 0)
    outer, inner = calendar[list(world.truth.columns(world.truth.nested))]
    assert (inner <= outer).all()
    assert 0 < inner.sum() < outer.sum()
    assert_array_equal(*calendar[list(world.truth.columns(world.truth.together))])


def test_behaviour_settles_on_the_planted_effects():
    truth = draw_truth(WorldSpec(interaction=True, fatigue=True))
    in_force = np.zeros((2, 6))
    in_force[0, list(truth.columns(truth.interaction))] = 1
    in_force[1, truth.policies.index(truth.fatigue)] = 1
    behaviour = Behaviour(truth, regions=2)
    both, tired = [behaviour.advance(in_force) for _ in range(800)][-1]
    alone = sum(truth.effects[policy] for policy in truth.interaction)
    assert both == pytest.approx(alone + truth.interaction_effect)
    assert tired == pytest.approx(0.3 * truth.effects[truth.fatigue], rel=1e-4)


def test_backlogs_delay_reports_and_gaps_hide_them():
    world = simulate(WorldSpec(backlogs=0.05, missing=0.1))
    cases, expected = world.panel.values[..., 0], world.replay(world.panel.calendar)[..., 0]
    assert np.isnan(cases).mean() == pytest.approx(0.1, abs=0.01)
    assert (cases[expected > 50] == 0).mean() > 0.05
    assert np.nansum(cases) / expected.sum() == pytest.approx(0.9, abs=0.04)


def test_too_few_policies_for_the_features_are_refused():
    with pytest.raises(ValidationError, match="at least 6 policies"):
        WorldSpec(policies=5, **EVERY_FEATURE)
