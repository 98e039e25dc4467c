from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from model.core.graph import graph_of
from model.core.panel import Flows
from model.core.series import ages, bridged, by_day, period_of
from model.core.spans import Spans

NAN = np.nan


def test_gaps_are_bridged_by_lines_and_the_ends_held():
    values = np.array([[NAN, 2, NAN, NAN, 8, NAN], [NAN] * 6]).T
    assert_array_equal(bridged(values).T, [[2, 2, 4, 6, 8, 8], [0] * 6])


def test_age_counts_from_each_start():
    assert ages(np.array([1, 1, 0, 2, 2, 2, 0])).tolist() == [0, 1, 0, 0, 1, 2, 0]


def test_weeks_are_pooled_only_on_daily_data_with_slow_policies(small_panels):
    assert {kind: period_of(panel) for kind, panel in small_panels.items()} == {
        "daily": 7,
        "weekly": 1,
        "level": 1,
        "cohort": 1,
    }


def test_a_weekly_panel_by_day_ends_on_the_same_date(small_panels):
    weekly = small_panels["weekly"]
    assert by_day(weekly).last == weekly.last
    assert_array_equal(by_day(weekly).calendar[6::7], weekly.calendar)


def test_a_graph_keeps_the_strongest_inflows_seen_before_a_day(small_world):
    weight = np.full((140, 3), NAN, np.float32)
    weight[10:20], weight[100:] = [5, 1, 3], [1, 900, 3]
    flows = Flows(np.array([1, 2, 3]), np.zeros(3, int), weight, dated=True)
    panel = replace(small_world.panel, flows=flows)
    early, late = graph_of(panel, 2, before=50), graph_of(panel, 2, before=140)
    assert (early.neighbours[0].tolist(), late.neighbours[0].tolist()) == ([0, 1, 3], [0, 2, 3])
    assert early.usual[:2].tolist() == [[0, 5, 3], [0, 0, 0]]
    assert graph_of(panel, 2, before=3).usual[0].tolist() == [0, 5, 3]
    everyone = graph_of(panel, None, before=50)
    assert dict(zip(everyone.neighbours[0], everyone.usual[0], strict=True))[3] == 3


@pytest.mark.parametrize("weekends", [3, 18, 19, 20])
@pytest.mark.parametrize("masks", [0, 1])
def test_a_weekend_curfew_does_not_turn_an_epidemic_into_daily_doses(small_world, weekends, masks):
    calendar = np.zeros((140, 6, 3), np.float32)
    calendar[40:, :, 0] = masks
    calendar[: 7 * weekends, :, 1] = (np.arange(7 * weekends) % 7 >= 5)[:, None]
    assert period_of(replace(small_world.panel, spans=Spans.of(calendar))) == 7
