"""Effects without contagion, against the truth of simulated panels and Proposition 99."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from model.compute.run import Run
from model.core.forecaster import Alternative, Assumption, Rule, roll_out_calendar
from model.core.options import TrainingOptions
from model.evaluation.grades import policy_cards
from model.ingest.options import ReadOptions
from model.ingest.read import read_folder
from model.methods.registry import build
from model.simulators.policy import PolicySpec, simulate
from model.training.plan import spec_of
from model.training.train import train

WAGES = {"outcome": "wage_growth_rate"}


def trained_on(panel, **options):
    method = build(spec_of(panel, TrainingOptions(outcomes=panel.columns[:1], **options)))
    method.fit(panel, Run(), warm=False)
    return method


def diagnosis(panel, method):
    return method.diagnose(panel, 0, Run())


def grade(panel, method):
    return policy_cards(method, panel, diagnosis(panel, method))[0].grade


@cache
def fitted(**settings):
    world = simulate(PolicySpec(**{"policies": 1, "regions": 30, "steps": 24} | settings))
    return world, trained_on(world.panel)


def removal(panel, trained):
    """[step, region, draw]: the effect of never having had any policy."""
    rollout = roll_out_calendar(trained, panel, 0 * panel.calendar, 0)
    return (rollout.scenario - rollout.baseline)[0]


def true_removal(world):
    calendar = world.panel.calendar
    return (world.replay(0 * calendar) - world.replay(calendar))[..., 0]


@pytest.mark.parametrize(
    "settings",
    [
        WAGES,
        {"shape": "fading", "selection": 3, "missing": 0.1},
        {"doses": True, "repeals": True, "covariate": True},
        {"step": "month", "steps": 60, "regions": 12, **WAGES},
        {"outcome": "overdoses", "regions": 150, "shape": "step"},
        {"steps": 10},
    ],
    ids=str,
)
def test_the_planted_effect_is_found(settings):
    world, trained = fitted(**settings)
    share = removal(world.panel, trained).sum((0, 1)) / true_removal(world).sum()
    assert abs(share.mean() - 1) < 2.5 * share.std() < 0.75


def test_spillover_is_found_along_flows():
    world, trained = fitted(spillover=0.6, regions=80, shape="step")
    others = ~world.panel.calendar.any((0, 2))
    drawn, truth = removal(world.panel, trained)[:, others], true_removal(world)[:, others]
    assert np.median(drawn.sum((0, 1))) == pytest.approx(truth.sum(), rel=0.35)


def test_each_region_gets_its_own_effect():
    world, trained = fitted(variation=1.5, shape="step", **WAGES)
    treated = world.panel.calendar.any((0, 2))
    drawn = removal(world.panel, trained).sum(0)[treated]
    truth = true_removal(world).sum(0)[treated]
    assert np.corrcoef(np.median(drawn, 1), truth)[0, 1] > 0.9


def test_a_single_series_is_far_less_sure_than_one_with_controls():
    world, trained = fitted(treated=1, **WAGES)
    alone = world.panel.take(np.flatnonzero(world.panel.calendar.any((0, 2))))
    single = trained_on(alone)
    spread = removal(alone, single).sum((0, 1)).std()
    assert spread > 1.5 * removal(world.panel, trained).sum((0, 1)).std()
    [study] = diagnosis(alone, single).studies
    assert (grade(alone, single), study.difference_in_differences, study.event_study) == (
        "weak",
        None,
        [],
    )


def test_a_law_everywhere_at_once_has_a_wide_interval_and_no_grade():
    world, trained = fitted(treated=30, staggered=False, **WAGES)
    share = removal(world.panel, trained).sum((0, 1)) / true_removal(world).sum()
    assert 0.25 < share.std() < 3
    assert grade(world.panel, trained) == "none"


def test_an_added_effect_keeps_negative_values():
    world, trained = fitted(**WAGES)
    rollout = roll_out_calendar(trained, world.panel, world.panel.held(34) * 0 + 1, 0)
    assert trained.spec.outcome_types[0].link == "identity"
    assert_array_equal(rollout.baseline[0, :24, :, 0], world.panel.values[..., 0])
    assert (rollout.scenario[0, 24:] < rollout.baseline[0, 24:].clip(max=0)).any()


@pytest.mark.parametrize("settings", [WAGES, {"outcome": "overdoses"}], ids=str)
def test_law_13_a_change_of_unit_changes_answers_by_that_unit(settings):
    world, trained = fitted(**settings)
    panel = replace(world.panel, values=world.panel.values / np.float32(7000))
    calendar = 0 * panel.held(30)
    before, after = (
        roll_out_calendar(model, data, calendar, 0).scenario.sum((1, 2))[0]
        for model, data in ((trained, world.panel), (trained_on(panel), panel))
    )
    levels = [0.05, 0.5, 0.95]
    assert_allclose(
        np.quantile(after * 7000, levels), np.quantile(before, levels), atol=before.std() / 20
    )


def test_data_without_noise_give_the_exact_effect():
    panel = fitted(**WAGES)[0].panel
    values = np.arange(24)[:, None, None] / 4 - np.arange(30)[:, None] + 2 * panel.calendar
    panel = replace(panel, values=values.astype(np.float32))
    [study] = diagnosis(panel, trained_on(panel)).studies
    assert_allclose([study.lower, study.upper, study.difference_in_differences], 2, atol=0.02)


def test_forecasts_follow_seasons_and_hold_what_came_next():
    world, trained = fitted(step="month", steps=60, regions=12, **WAGES)
    calendar = world.panel.held(72)
    drawn = roll_out_calendar(trained, world.panel, calendar, 60).baseline[0]
    truth, (lower, upper) = world.replay(calendar)[60:, :, 0], np.quantile(drawn, [0.05, 0.95], -1)
    assert ((lower < truth) & (truth < upper)).mean() > 0.75
    assert np.corrcoef(drawn.mean((1, 2)), truth.mean(1))[0, 1] > 0.7


def test_a_declared_direction_holds_in_every_draw():
    panel = fitted(**WAGES)[0].panel
    effect = removal(panel, trained_on(panel, directions={"excise_tax": "increase"}))
    assert effect.max() <= 0


def test_a_covariate_that_the_one_treated_region_s_policy_moves_is_not_adjusted_for():
    panel = simulate(PolicySpec(policies=1, treated=1, covariate=True)).panel
    price = simulate(PolicySpec(seed=1, covariate=True)).panel.values[..., 1:]
    price = price + 1.5 * panel.calendar.cumsum(0).clip(max=8)
    values = np.concatenate([panel.values, price], -1)
    panel = replace(panel, values=values, columns=(*panel.columns, "price"))
    found = diagnosis(panel, trained_on(panel))
    assert found.adjusted_for == ["income"]
    assert any("move price" in finding for finding in found.findings)


def test_an_assumption_multiplies_the_outcome():
    world, trained = fitted(**WAGES)
    same = Alternative.of(world.panel, world.panel.calendar, 0)
    assumed = replace(same, assumptions=(Assumption("boom", np.array([2]), 10, 14, 1.5, 1.5),))
    [rollout] = trained.roll_out(world.panel, [assumed])
    factor = np.ones((24, 30, 1))
    factor[10:15, 2] = 1.5
    assert_allclose(rollout.scenario[0], (rollout.baseline[0] * factor).repeat(128, -1), rtol=1e-5)


def test_a_rule_follows_its_own_outcome_and_acts_as_the_calendar_that_it_makes():
    world, trained = fitted(**WAGES)
    panel, everywhere = world.panel, np.arange(30)
    limit = np.median(panel.values[8:, :, 0], 0)
    rule = Rule(0, 1, 0, everywhere, 8, 29, limit, limit, memory=1, shortest=1)
    same = Alternative.of(panel, panel.held(30), 0)
    [rollout] = trained.roll_out(panel, [replace(same, rules=(rule,))])
    on, outcome = rollout.in_force[0, :, :, 5], rollout.scenario[0, :, :, 5]
    clear = abs(outcome[7:-1] - limit) > 1e-5
    assert_array_equal(on[8:][clear], (outcome[7:-1] > limit)[clear])
    calendar = panel.held(30)
    calendar[8:, :, 0] = on[8:]
    fixed = roll_out_calendar(trained, panel, calendar, 0)
    assert_allclose(fixed.scenario[0, :, :, 5], outcome, atol=1e-4)


def test_the_event_study_shows_the_planted_course():
    world, trained = fitted(variation=1.5, shape="step", **WAGES)
    [study], [law] = diagnosis(world.panel, trained).studies, world.laws
    true = law.effect * np.mean(np.array(law.by_region)[world.panel.calendar.any((0, 2))])
    steps = {one.step: one for one in study.event_study}
    assert (steps[-1].gap, steps[-3].model, steps[0].regions) == (0, 0, 12)
    for step in (0, 1, 2):
        assert steps[step].gap == pytest.approx(true, abs=steps[step].upper - steps[step].lower)


def test_proposition_99_lies_among_the_published_estimates(reference_data):
    path = reference_data / "upstream/synth-inference/synthdid/data/california_prop99.csv"
    card = train(
        read_folder(path, ReadOptions(columns="State=region")).panel, TrainingOptions()
    ).card
    [study] = card.evaluation.studies
    assert study.lower < -15.6 < study.upper < 0
    assert -27 < study.estimate < -10
    assert study.difference_in_differences == pytest.approx(-27.349, abs=0.001)
    assert len(study.placebo_regions) == 38
    assert study.p_value <= 0.1
    assert (card.dynamics, card.policies[0].grade) == ("persistence", "good")
