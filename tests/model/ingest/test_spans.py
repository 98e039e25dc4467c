from datetime import date

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_array_equal

from model.core.grid import TimeGrid
from model.core.spans import OPEN, Spans

DAYS, WEEKS = (TimeGrid(step, date(2020, 1, 1)) for step in ("day", "week"))

calendars = arrays(np.float32, (9, 2, 2), elements=st.sampled_from([0, 1, 2.5]), fill=st.nothing())


def one_span(start, end):
    return Spans(*(np.array([value]) for value in (0, 0, start, end, 1.0)))


@given(calendars)
def test_the_runs_of_a_calendar_come_back_to_it(calendar):
    assert_array_equal(Spans.of(calendar).calendar(calendar.shape, DAYS), calendar)


@given(calendars, st.integers(0, 8))
def test_what_was_known_on_a_day_is_that_day_held(calendar, day):
    known = Spans.of(calendar).known_on(day).calendar(calendar.shape, DAYS)
    assert_array_equal(known, calendar[np.minimum(np.arange(9), day)])


@pytest.mark.parametrize(
    ("start", "end", "expected"),
    [(-5, 1, [1, 1, 0]), (2, OPEN, [0, 0, 1]), (-9, -2, [0, 0, 0]), (5, 8, [0, 0, 0])],
)
def test_a_span_is_clipped_to_the_calendar(start, end, expected):
    assert one_span(start, end).calendar((3, 1, 1), DAYS).ravel().tolist() == expected


@pytest.mark.parametrize(
    ("start", "end", "expected"), [(4, 10, [0, 1, 0]), (5, 11, [0, 0, 1]), (-3, 3, [1, 0, 0])]
)
def test_a_week_is_on_if_most_of_the_days_up_to_its_date_are(start, end, expected):
    assert one_span(start, end).calendar((3, 1, 1), WEEKS).ravel().tolist() == expected
