"""The default effect model in worlds that break its assumptions."""

from dataclasses import replace

import numpy as np
import pytest

from benchmarks.fitting import responding
from benchmarks.hard_worlds import build, measure, questions
from model.compute.run import Run
from model.core.forecaster import roll_out_calendar
from model.core.options import TrainingOptions
from model.core.series import blocks_of, mean_of
from model.effects.contagion.mechanism.synchrony import synchrony_of
from model.effects.covariates import Adjustment, Role
from model.simulators.epidemic import WorldSpec, simulate
from model.training.plan import spec_of


def test_a_first_wave_with_blurred_dates_gets_both_readings_and_an_interval_over_both():
    world = build("blurred-wave", 1)
    method, none = responding(world.panel), questions(world)[0]
    for answer in measure("", world, method).answers[:4]:
        assert answer.holds, answer
    rollout = roll_out_calendar(method, world.panel, none.calendar, none.start)
    totals = rollout.scenario[0].sum((0, 1))
    assert np.median(totals[method.credited]) > 3 * np.median(totals[~method.credited])
    assert "both readings" in method.diagnose(world.panel, 0, Run()).findings[0]


def test_only_switches_that_regions_made_at_once_are_synchronised():
    calendar = np.zeros((300, 40, 2), np.float32)
    for region in range(40):
        calendar[50 + region % 7 : 120 + 3 * region, region, 0] = 1
        calendar[20 + 5 * region :, region, 1] = 1
    at_once, staggered = synchrony_of(calendar).T
    assert at_once[30:100].min() > 0.9
    assert not at_once[250:].any()
    assert not staggered.any()


def test_the_network_finds_where_and_when_a_policy_works():
    world = build("uneven", 1)
    method = responding(world.panel, outcomes=["cases"])
    assert max(measure("", world, method).by_region.values()) < 0.25
    findings = method.diagnose(world.panel, 0, Run()).findings
    assert "The effect of “masks” is larger where temperature is low." in findings
    assert "The effect of “stay at home” is larger where density is high." in findings


@pytest.fixture(scope="module")
def covaried():
    panel = simulate(WorldSpec(seed=2, regions=30, days=220, variant=True, mobility=True)).panel
    per_head = 1e5 * panel.values[..., :1] / panel.population[:, None]
    values = np.concatenate([panel.values, per_head, np.ones_like(per_head)], -1)
    return replace(panel, values=values, columns=(*panel.columns, "incidence", "constant"))


def roles(panel, **options):
    spec = spec_of(panel, TrainingOptions(outcomes=["cases"], **options))
    adjustment, weekly = Adjustment(spec, 7), mean_of(blocks_of(panel.values[..., 0], 7), 1)
    adjustment.fit(panel, np.log(np.where(weekly > 0, weekly, np.nan)))
    return {name: role for role in Role for name in adjustment.named(role)}


def test_confounders_are_adjusted_for_and_consequences_are_not(covaried):
    assert roles(covaried) == {
        "variant_share": Role.ADJUSTED,
        "mobility": Role.MOVED,
        "deaths": Role.FOLLOWS,
        "incidence": Role.FOLLOWS,
        "constant": Role.UNUSABLE,
    }


def test_adjust_for_overrides_the_choice(covaried):
    found = roles(covaried, adjust_for=["Mobility"])
    assert (found["mobility"], found["variant_share"]) == (Role.ADJUSTED, Role.DECLINED)
