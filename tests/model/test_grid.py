from datetime import date, timedelta
from typing import get_args

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from model.core.grid import Step, TimeGrid
from model.core.spans import Spans

NEW_YEARS_EVE = date(2019, 12, 31)


@given(st.sampled_from(get_args(Step)), st.integers(-4000, 4000))
def test_a_day_lies_within_the_step_that_holds_it(step, days):
    grid, day = TimeGrid(step, NEW_YEARS_EVE), NEW_YEARS_EVE + timedelta(days)
    holding = grid.step_holding(day)
    assert grid.first_date_in(holding) <= day <= grid.date_of(holding)
    assert grid.date_of(grid.step_of(day)) <= day < grid.date_of(grid.step_of(day) + 1)
    assert grid.holding(np.array([days])).tolist() == [holding]


@pytest.mark.parametrize(
    ("step", "second"),
    [("month", date(2020, 2, 29)), ("quarter", date(2020, 6, 30)), ("year", date(2021, 12, 31))],
)
def test_a_step_is_dated_by_its_last_day(step, second):
    assert TimeGrid(step, NEW_YEARS_EVE).date_of(2) == second


@pytest.mark.parametrize(("start", "expected"), [(16, [0, 2, 2]), (17, [0, 0, 2])])
def test_a_month_is_on_if_most_of_its_days_are(start, expected):
    spans = Spans(*np.array([[0], [0], [start], [500]]), np.array([2], np.float32))
    calendar = spans.calendar((3, 1, 1), TimeGrid("month", NEW_YEARS_EVE))
    assert calendar.ravel().tolist() == expected
