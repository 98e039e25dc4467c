from hashlib import sha256

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pydantic import ValidationError

from model.core.forecaster import Rule
from model.simulators.epidemic import DEMO, OUTCOMES, WorldSpec, simulate
from model.simulators.epidemic.behaviour import ALARMING, Behaviour
from model.simulators.epidemic.truth import draw_truth

SWITCHES = "blurred growing_tests fear variant testing weather misdated sticky uneven mobility"


def small(**switches):
    return simulate(WorldSpec(**{"seed": 1, "regions": 12, "days": 140, "missing": 0} | switches))


def column(world, name):
    return world.panel.series([name])[..., 0]


def ratio_without(world, policy):
    edited = world.panel.calendar * (np.array(world.panel.policies) != policy)
    return world.replay(edited) / world.replay(world.panel.calendar)


def factor_on_cases(world, calendar):
    return world.replay(calendar)[..., 0].sum() / column(world, "cases")[: len(calendar)].sum()


def test_the_demo_world_stays_as_published():
    assert sha256(simulate(DEMO).panel.calendar.tobytes()).hexdigest()[:12] == "2c7996961ca2"


@pytest.mark.parametrize("step", ["day", "week"])
@pytest.mark.parametrize("first_wave", [False, True])
def test_all_switches_combine_and_the_record_replays_to_the_reports(step, first_wave):
    world = small(step=step, first_wave=first_wave, **dict.fromkeys(SWITCHES.split(), True))
    assert world.panel.columns == (*OUTCOMES, "variant_share", "tests", "temperature", "mobility")
    expected = world.replay(world.panel.calendar)[..., 0]
    assert_allclose(column(world, "cases").sum(0), expected.sum(0), rtol=0.12)


def test_measures_turn_a_first_wave_unless_a_season_does():
    turned, seasonal = (small(first_wave=True, season=s, days=63) for s in (False, True))
    for world in (turned, seasonal):
        assert not world.panel.calendar[14].any()
        assert world.panel.calendar[45].all()
        weeks = column(world, "cases").reshape(9, -1).sum(1)
        assert weeks[3] > 2.5 * weeks[2]
        assert weeks[8] < weeks[7]
    assert 10 < factor_on_cases(turned, 0 * turned.panel.calendar[:56]) < 40
    assert factor_on_cases(seasonal, 0 * seasonal.panel.calendar) == pytest.approx(1, abs=0.05)


def test_blurring_changes_the_record_and_not_what_happened():
    exact, blurred = (small(first_wave=True, blurred=b, days=63) for b in (False, True))
    assert_array_equal(exact.panel.values, blurred.panel.values)
    assert (blurred.panel.spans.start - exact.panel.spans.start).std() == pytest.approx(4, abs=1)
    assert_array_equal(*(world.replay(world.panel.calendar) for world in (exact, blurred)))


def test_people_act_at_the_same_offset_from_an_edited_date():
    world = small(misdated=True)
    never = np.zeros_like(world.panel.calendar[:60])
    for policy in ("masks", "schools_closed", "stay_at_home"):
        edited = never.copy()
        edited[40:, :, world.panel.policies.index(policy)] = 1
        differs = (world.replay(edited) != world.replay(never)).any(axis=(1, 2))
        assert differs.argmax() == 41 + round(world.truth.acts_after_days[policy])


def test_a_sticky_effect_fades_over_weeks():
    truth = draw_truth(WorldSpec(sticky=True))
    behaviour = Behaviour(truth, regions=1)
    change = [behaviour.advance(np.full((1, 6), day < 50))[0] for day in range(64)]
    assert change[-1] / change[49] == pytest.approx(np.exp(-14 / truth.sticky_days), rel=0.05)


def test_people_take_care_as_cases_rise():
    truth = draw_truth(WorldSpec(fear=True))
    behaviour = Behaviour(truth, regions=2)
    for _ in range(100):
        behaviour.hear(np.array([0, ALARMING]))
    assert_allclose(behaviour.advance(np.zeros((2, 6))), [0, -truth.fear * np.log(2)], rtol=1e-4)


def test_a_variant_takes_over_and_governments_react():
    world, plain = small(variant=True), small()
    share = column(world, "variant_share").mean(1)
    assert share[0] < 0.02 < 0.98 < share[-1]
    assert world.panel.calendar[-20:].mean() > plain.panel.calendar[-20:].mean() + 0.1


def test_one_policy_only_finds_more_cases():
    world = small(testing=True)
    ratio = ratio_without(world, world.truth.finder)
    assert ratio[..., 0].min() == pytest.approx(np.exp(-world.truth.finder_effect), rel=0.01)
    assert_array_equal(ratio[..., 1], 1)
    assert np.log(column(world, "tests")[-1] / column(world, "tests")[0]).std() > 0.3


def test_weather_is_shared_by_neighbours_though_little_infection_travels():
    def spillover(world):
        edited = world.panel.calendar.copy()
        edited[:, 0] = 1
        return np.log(world.replay(edited) / world.replay(world.panel.calendar))[50, 1:, 0].sum()

    world, plain = small(weather=True, regions=36), small(regions=36)
    assert 0 < spillover(world) / spillover(plain) < 0.2
    never = np.zeros_like(world.panel.calendar[:60])
    extra = np.log(world.replay(never) / plain.replay(never))[-1, :, 0]
    flows = world.panel.flows
    assert np.corrcoef(extra[flows.origin], extra[flows.destination])[0, 1] > 0.2


def test_masks_work_in_the_cold_and_lockdown_in_towns():
    world = small(uneven=True, mixing=0)

    def effect(policy):
        calendar = np.zeros_like(world.panel.calendar[:100])
        baseline = world.replay(calendar)
        calendar[80:, :, world.panel.policies.index(policy)] = 1
        return np.log(world.replay(calendar) / baseline)[-1, :, 0]

    assert np.corrcoef(effect("masks"), column(world, "temperature")[85])[0, 1] > 0.8
    assert np.corrcoef(effect("stay_at_home"), np.log(world.panel.traits[:, 0]))[0, 1] < -0.8


def test_mobility_falls_by_what_lockdown_does_to_transmission():
    world = small(mobility=True)
    design = np.c_[world.panel.calendar.reshape(-1, 6), np.ones(140 * 12)]
    slopes = np.linalg.lstsq(design, np.log(column(world, "mobility")).ravel())[0]
    moved = dict(zip(world.panel.policies, slopes, strict=False))
    assert moved["stay_at_home"] == pytest.approx(world.truth.effects["stay_at_home"], abs=0.08)
    assert moved["masks"] == pytest.approx(0, abs=0.08)


def test_a_factor_raises_transmission_only_where_and_after_it_applies():
    world = small(mixing=0, days=60)
    factor = np.ones((60, 12))
    factor[30:, 0] = 1.3
    ratio = world.replay(world.panel.calendar, factor) / world.replay(world.panel.calendar)
    assert_array_equal(ratio[:31], 1)
    assert_array_equal(ratio[:, 1:], 1)
    assert ratio[-1, 0, 0] > 1.5


def test_a_rule_follows_the_reports_that_it_brings_about():
    world = small(days=60, backlogs=0)
    regions, lockdown = np.arange(6), world.panel.policies.index("stay_at_home")
    level = 1e-4 * world.panel.population[regions]
    rule = Rule(lockdown, 1, 0, regions, 70, 239, level, level / 2, memory=7, shortest=14)
    held = world.panel.held(240)
    held[60:] = np.isin(world.panel.policies, ["masks", "work_from_home"])
    expected, calendar = world.replay_rules(held, [rule])
    assert_array_equal(expected, world.replay(calendar))
    assert_array_equal(calendar[:70], held[:70])
    assert_array_equal(calendar[:, 6:], held[:, 6:])
    switches = np.diff(calendar[69:, regions, lockdown], axis=0)
    assert {-1, 1} < set(switches.ravel())
    for day, region in np.argwhere(switches) + np.array([70, 0]):
        week = expected[day - 7 : day, region, 0].mean()
        if calendar[day, region, lockdown]:
            assert week > rule.on_above[region]
        else:
            assert week < rule.off_below[region]
            assert calendar[day - 14 : day, region, lockdown].all()


def test_a_season_needs_a_first_wave():
    with pytest.raises(ValidationError, match="Switch `first_wave` on"):
        WorldSpec(season=True)
