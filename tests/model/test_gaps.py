import numpy as np
from numpy.testing import assert_allclose, assert_array_equal

from model.core.gaps import filled


def test_a_missing_day_is_filled_with_its_weekday_and_reported_days_are_kept():
    whole = np.tile([100, 100, 100, 100, 100, 40, 20], 12)[:, None].astype(np.float32)
    values = whole.copy()
    values[41] = np.nan
    found = filled(values, 7)
    assert_allclose(found[41], 20, rtol=0.2)
    assert_array_equal(np.delete(found, 41), np.delete(whole, 41))


def test_a_backlog_on_either_side_of_a_gap_is_not_copied_across_it():
    for period in (1, 7):
        values = np.full((90, 2), 240, np.float32)
        values[47, 0], values[48:, 0] = 3165, np.nan
        values[:40, 1], values[40, 1] = np.nan, 3165
        assert_allclose(filled(values, period)[np.isnan(values)], 240, rtol=0.01)


def test_a_region_that_falls_silent_goes_on_as_the_others_do():
    whole = (np.exp(0.02 * np.arange(100))[:, None] * [100, 300, 50]).astype(np.float32)
    values = whole.copy()
    values[70:, 0] = np.nan
    assert_allclose(filled(values, 7)[70:95, 0], whole[70:95, 0], rtol=0.1)
