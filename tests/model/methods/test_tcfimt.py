from dataclasses import replace

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import norm, t

from model.compute.run import Run
from model.core.forecaster import roll_out_calendar
from model.core.options import TrainingOptions
from model.core.spans import Spans
from model.methods.registry import build
from model.networks.tcfimt.ensemble import levelled, mixing
from model.simulators import epidemic, tumour
from model.training.plan import spec_of


def fitted(panel, **changes):
    options = TrainingOptions(method="tcfimt", outcomes=panel.columns, effort="quick")
    method = build(spec_of(panel, options).model_copy(update={"changes": changes}))
    method.fit(panel, Run(), warm=False)
    return method


@pytest.fixture(scope="module")
def dosed():
    """Patients given half or whole doses at random, and a model of them."""
    cohort = tumour.simulate(tumour.CohortSpec(patients=300, days=16))
    levels = np.random.default_rng(0).choice([0, 0, 0, 0, 0.5, 1], (16, 300, 2))
    volumes = cohort.replay(levels).astype(np.float32)
    panel = replace(cohort.panel, values=volumes, spans=Spans.of(levels))
    return cohort, panel, fitted(panel, members=1, steps=120, periods_seen=10, periods_ahead=3)


def effects_of_a_dose(dosed, policy, level):
    """Estimated and true ratios, on the day of a dose and the day after."""
    cohort, panel, method = dosed
    history = panel.head(10)
    without = np.concatenate([history.calendar, np.zeros((2, 300, 2), np.float32)])
    given = without.copy()
    given[10, :, policy] = level
    alive = history.values[-1, :, 0] > 0.01
    return (
        run(given)[:, alive, 0] / run(without)[:, alive, 0]
        for run in (lambda c: method.predict(history, c), lambda c: cohort.replay(c)[10:])
    )


@pytest.mark.parametrize("level", [0.5, 1])
def test_a_dose_acts_from_the_next_day_in_proportion_to_its_level(dosed, level):
    estimated, true = effects_of_a_dose(dosed, policy=0, level=level)
    assert_allclose(estimated[0], 1, rtol=1e-4)
    assert estimated[1].mean() == pytest.approx(true[1].mean(), abs=0.025)


def test_each_patients_response_is_read_from_their_history(dosed):
    estimated, true = effects_of_a_dose(dosed, policy=1, level=1)
    assert np.corrcoef(estimated[1], true[1])[0, 1] > 0.7


def test_it_tells_a_strong_policy_from_a_useless_one_despite_confounding():
    world = epidemic.simulate(epidemic.WorldSpec(seed=0, regions=30, days=240, policies=3))
    method, panel = fitted(world.panel, members=1, steps=100, nodes=120), world.panel
    found = {}
    for number, policy in enumerate(panel.policies):
        edited, in_force = panel.held(148), panel.calendar[120:148, :, number].all(axis=0)
        edited[120:, :, number] = 0
        rollout = roll_out_calendar(method, panel, edited, 141)
        scenario, baseline = (
            x[0][:, in_force].mean() for x in (rollout.scenario, rollout.baseline)
        )
        true = (world.replay(edited) / world.replay(panel.held(148)))[141:, in_force, 0]
        found[policy] = np.log(scenario / baseline), np.log(true).mean()
    estimated, true = max(found.values(), key=lambda pair: pair[1])
    assert estimated == pytest.approx(true, rel=0.5)
    assert abs(found[world.truth.useless][0]) < estimated / 3


@pytest.mark.parametrize("step", ["day", "week"])
def test_no_day_depends_on_its_own_or_a_later_treatment(step):
    panel = epidemic.simulate(epidemic.WorldSpec(regions=4, days=140, step=step)).panel
    method, edited = fitted(panel), panel.held(panel.steps + 9)
    edited[panel.steps + 3 :] = 1 - edited[panel.steps + 3 :]
    held, changed = (method.predict(panel, c) for c in (panel.held(len(edited)), edited))
    assert_array_equal(changed[:4], held[:4])
    assert (changed[4:] != held[4:]).all()


def test_every_part_of_the_network_is_trained():
    panel = epidemic.simulate(epidemic.WorldSpec(regions=4, days=140)).panel
    method = fitted(panel)
    network = method.baseline.members[0]
    batch = method.baseline.training_windows(panel).gather(np.array([[0, 70]]), network.horizon)
    network.zero_grad()
    network.loss(batch, 1, torch.Generator().manual_seed(0)).backward()
    assert [name for name, p in network.named_parameters() if not p.grad.any()] == []


def test_draws_have_the_members_mean_and_the_spread_of_a_t_interval():
    members = np.array([1.0, 2, 3, 5, 9])
    draws = members @ mixing(members=5, draws=4000, seed=0)
    assert draws.mean() == pytest.approx(4)
    widened = members.std(ddof=1) * t.ppf(0.95, 4) / norm.ppf(0.95)
    assert draws.std() == pytest.approx(widened, rel=0.05)


def test_steady_growth_is_kept_for_twice_the_horizon_and_then_levels_off():
    path = 5 + 0.1 * torch.arange(300.0)[None]
    found = levelled(path, horizon=10)
    assert torch.equal(found[:, :20], path[:, :20])
    assert found[0, -1].item() == pytest.approx(5 + 0.1 * 10, abs=1e-3)
