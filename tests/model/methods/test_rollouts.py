from dataclasses import replace
from unittest.mock import patch

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal

from model.core.forecaster import Alternative, roll_out_calendar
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
