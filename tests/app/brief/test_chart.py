from datetime import date, timedelta

import numpy as np
import pytest

from app.brief.chart import BOTTOM, LEFT, RIGHT, TOP, Axis, chart
from model.core.grid import TimeGrid
from model.scenarios.answer import Band

FIRST = date(2021, 1, 1)


def drawn(values, as_of=date(2022, 1, 1)):
    dates = [FIRST + timedelta(day) for day in range(len(values))]
    axis = Axis(dates, TimeGrid("day", FIRST), as_of)
    found = chart(axis, {"it": Band(median=values, lower=values, upper=values)})
    points = [point.split(",") for point in found.curves["it"].line.split()]
    return found, np.array(points, float)


def test_a_value_is_drawn_at_the_height_of_its_label():
    found, points = drawn([-200, 0, 650, 400])
    heights = {label: y for y, label in found.levels}
    assert points[[0, 1, 3], 1].tolist() == [heights[k] for k in ("\N{MINUS SIGN}200", "0", "400")]


@pytest.mark.parametrize("values", [[5], [0, 0, 0], [1e-9, 3e-9], [-4e9, -1]])
def test_any_series_stays_inside_the_frame(values):
    _, points = drawn(values)
    assert points[[0, -1], 0].tolist() == [LEFT, RIGHT]
    assert ((points[:, 1] >= TOP) & (points[:, 1] <= BOTTOM)).all()


def test_the_forecast_is_marked_from_the_last_known_day():
    found, points = drawn([1, 2, 3], as_of=FIRST + timedelta(1))
    assert found.forecast == points[1, 0]
    assert drawn([1, 2, 3])[0].forecast is None
