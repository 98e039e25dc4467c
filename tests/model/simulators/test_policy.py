import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from model.simulators.policy import PolicySpec, simulate


@pytest.mark.parametrize("step", ["day", "week", "month", "quarter", "year"])
def test_the_record_is_the_replay_of_its_calendar(step):
    world = simulate(PolicySpec(step=step, doses=True, repeals=True, spillover=0.3))
    assert str(world.panel.last) == "2023-12-31"
    assert_allclose(world.panel.values, world.replay(world.panel.calendar), rtol=1e-6)


def test_a_longer_replay_begins_with_the_same_luck():
    world = simulate(PolicySpec(covariate=True))
    assert_array_equal(world.replay(world.panel.held(45))[:30], world.replay(world.panel.calendar))


def test_a_law_does_what_it_says_where_it_is_in_force_and_nothing_elsewhere():
    spec = PolicySpec(policies=1, shape="step", outcome="wage_growth_rate", repeals=True)
    world = simulate(spec)
    calendar, [law] = world.panel.calendar, world.laws
    effect = world.replay(calendar) - world.replay(0 * calendar)
    assert_allclose(effect, calendar * law.effect * np.array(law.by_region)[:, None], atol=1e-6)
    assert world.panel.values.min() < 0 < (np.diff(calendar, axis=0) < 0).sum()


def test_regions_with_a_high_outcome_adopt():
    panel = simulate(PolicySpec(policies=1, regions=200, selection=2)).panel
    adopts, level = panel.calendar.any(0)[:, 0], np.log(panel.values[9, :, 0])
    assert level[adopts].mean() > level[~adopts].mean() + level.std() / 2


def test_small_counts_have_many_zeros():
    values = simulate(PolicySpec(outcome="overdoses")).panel.values
    assert (values == values.round()).all()
    assert 0.2 < (values == 0).mean() < 0.8
