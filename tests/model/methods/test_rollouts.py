from dataclasses import replace
from unittest.mock import patch

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from model.core.forecaster import Alternative, Assumption, Rule, roll_out_calendar
from model.core.spans import OPEN, Spans


def flips(panel, starts):
    """Windows of different lengths, which look back, ahead and across `as_of`."""
    for start in starts:
        calendar = panel.held(start + 10 + start % 7)
        part = calendar[start:, : 1 + start % 5, start % 3]
        part[:] = 1 - part
        yield Alternative.of(panel, calendar, start - 2 + start % 4)


def test_an_alternative_holds_its_calendar_exactly(small_world):
    panel, rng = small_world.panel, np.random.default_rng(0)
    calendar = rng.choice(np.float32([0, 1, 1e-9, 2e-9, 0.3]), panel.held(150).shape)
    assert_array_equal(Alternative.of(panel, calendar, 0).calendar(panel), calendar)


def test_stacks_of_any_size_give_the_numbers_of_each_scenario_alone(quick_model, small_world):
    forecaster, panel = quick_model().forecaster, small_world.panel
    alternatives = [*flips(panel, range(20, 160, 9)), Alternative.of(panel, panel.held(150), 130)]
    found = []
    for numbers in (1, 10**5, 10**9):
        with patch("model.methods.method.numbers_at_once", return_value=numbers):
            totals = forecaster.totals(panel, alternatives)
            rollouts = list(forecaster.roll_out(panel, alternatives))
        found.append(totals.effect)
        for rollout, baseline, effect in zip(rollouts, totals.baseline, totals.effect, strict=True):
            before, after = (
                x.sum((1, 2), np.float64) for x in (rollout.baseline, rollout.scenario)
            )
            assert_allclose(*np.broadcast_arrays(before, baseline), rtol=1e-5)
            assert_allclose(*np.broadcast_arrays(after - before, effect), rtol=1e-4, atol=1e-3)
    assert not found[-1][-1].any()
    assert_allclose(found[1:], [found[0]] * 2, rtol=1e-4, atol=0.05)


def test_a_policy_begun_late_in_the_last_week_is_held_in_the_forecast(quick_model, small_panels):
    forecaster, panel = quick_model("cagode", "weekly").forecaster, small_panels["weekly"]
    regions = np.arange(len(panel.regions))
    late = Spans(*np.broadcast_arrays(regions, 0, 7 * panel.steps - 8, OPEN, np.float32(1)))
    history = replace(panel, spans=late)
    calendar = history.held(panel.steps + 6)
    assert not calendar[: panel.steps].any()
    assert calendar[panel.steps :, :, 0].all()
    lifted = roll_out_calendar(forecaster, history, 0 * calendar, panel.steps)
    assert (lifted.scenario != lifted.baseline)[0, -1].all()


def test_no_dose_gives_more_cases_than_there_are_people(quick_model, small_world):
    forecaster, panel = quick_model().forecaster, small_world.panel
    for level in (1e6, -1e6):
        calendar = panel.held(300)
        calendar[20:] = level
        rollout = roll_out_calendar(forecaster, panel, calendar, 20)
        most = np.maximum(panel.population[:, None], rollout.baseline[0].sum(0))
        assert (rollout.scenario[0].sum(0) <= 1.002 * most).all()
        if rollout.scenario[0].sum() > rollout.baseline[0].sum():
            assert (rollout.scenario[0].sum(0) > 0.9 * most).any()


def test_a_missing_day_is_drawn_and_a_reported_one_is_not(quick_model, small_world):
    panel = small_world.panel
    baseline = roll_out_calendar(quick_model().forecaster, panel, panel.calendar, 60).baseline
    varies = np.ptp(baseline[0], axis=-1) > 0
    assert_array_equal(varies, np.isnan(panel.values[60:, :, 0]))


@pytest.mark.parametrize("kind", ["daily", "weekly"])
@pytest.mark.parametrize("outcome", [0, 1])
def test_each_draw_of_a_rule_is_the_scenario_of_the_calendar_that_it_made(
    quick_model, small_panels, kind, outcome
):
    forecaster, panel = quick_model("cagode", kind).forecaster, small_panels[kind]
    start, stop, memory = panel.steps // 3, panel.steps, panel.steps_in(7)
    usual = np.nanmedian(panel.values[start:, :, outcome], 0) + 0.1
    regions, nothing = np.arange(len(usual)), Alternative.of(panel, panel.calendar, start).changes
    rules = tuple(
        Rule(
            policy, 1, outcome, regions, start, stop - 1, high * usual, 0.7 * usual, memory, memory
        )
        for policy, high in ((0, 1), (1, 1.2))
    )
    [ruled] = forecaster.roll_out(panel, [Alternative(nothing, start, stop, rules=rules)])
    on, reports = ruled.in_force[0, :, :, 5], ruled.scenario[outcome, :, :, 5]
    began = np.argwhere(np.diff(on, axis=0)[memory:] > 0) + np.array([memory + 1, 0])
    assert len(began)
    assert all(reports[day - memory : day, r].mean() > usual[r] for day, r in began)

    calendar = panel.calendar.copy()
    calendar[start:, :, :2] = ruled.in_force[..., 5].transpose(1, 2, 0)
    fixed = Alternative.of(panel, calendar, start)
    # A neutral assumption makes the solve begin on the rule's first day too.
    fixed = replace(fixed, assumptions=(Assumption("none", regions, start, start, 1, 1),))
    [replayed] = forecaster.roll_out(panel, [fixed])
    assert_allclose(ruled.scenario[..., 5], replayed.scenario[..., 5], rtol=2e-3)
