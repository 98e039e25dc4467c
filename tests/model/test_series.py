from dataclasses import replace

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal

from model.core.gaps import filled
from model.core.graph import graph_of
from model.core.panel import Flows
from model.core.series import ages, bridged, by_day, period_of

NAN = np.nan


def test_gaps_are_bridged_by_lines_and_the_ends_held():
    values = np.array([[NAN, 2, NAN, NAN, 8, NAN], [NAN] * 6]).T
    assert_array_equal(bridged(values).T, [[2, 2, 4, 6, 8, 8], [0] * 6])


def test_a_missing_day_is_filled_with_its_weekday_and_reported_days_are_kept():
    whole = np.tile([100, 100, 100, 100, 100, 40, 20], 12)[:, None].astype(np.float32)
    values = whole.copy()
    values[41] = NAN
    found = filled(values, 7)
    assert_allclose(found[41], 20, rtol=0.2)
    assert_array_equal(np.delete(found, 41), np.delete(whole, 41))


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
