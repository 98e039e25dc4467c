"""Faults are planted in made-up counts, under a name that no rule knows."""

from datetime import date, timedelta

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from tests.model.ingest.samples import NO_SPANS, noted, table_of

DAYS = 84
WEEKDAYS = np.resize([1.3, 1.1, 1.1, 1.1, 1.0, 0.8, 0.6], DAYS)[:, None]
TREND = np.exp(0.3 * np.sin(np.arange(DAYS) / 15))[:, None]
COUNTS = np.random.default_rng(1).poisson(WEEKDAYS * TREND * [300, 150, 80, 500]).astype(float)


@pytest.fixture
def mend(read_alone):
    def mend(values, options=None, step=1, **tables):
        dataset = read_alone(table_of(values, "callouts", step), options, **tables)
        return dataset.panel.values[..., 0], dataset

    return mend


def with_(cells, value):
    values = COUNTS.copy()
    values[cells] = value
    return values


def test_true_reports_are_left_alone(mend):
    weekends_off = COUNTS * (np.arange(DAYS) % 7 < 5)[:, None]
    lost = with_(np.random.default_rng(2).random(COUNTS.shape) < 0.3, np.nan)
    lost[[0, -1]] = COUNTS[[0, -1]]
    turning = (COUNTS * np.exp(-0.08 * (np.arange(DAYS) - 76).clip(0))[:, None]).round()
    for values in (COUNTS, weekends_off, turning, lost, COUNTS // 150, with_((9, 0), -40)):
        assert mend(values)[1].mends == []


@pytest.mark.parametrize(
    ("code", "cells"), [(-999999, 1), (-99, 4), (-1, 6), (9999, 3), (999999, 1), (-666666666, 1)]
)
def test_a_code_for_a_missing_value_is_missing(mend, code, cells):
    at = (slice(10, 10 + 9 * cells, 9), 1)
    values, dataset = mend(with_(at, code))
    assert_array_equal(values, with_(at, np.nan))
    assert noted(dataset, "missing_code")[0].regions == ("R1",)


def test_a_frozen_total_is_unknown_until_it_catches_up(mend, add):
    totals = with_((slice(63, None), 0), 0).cumsum(axis=0)
    values, dataset = mend(totals, {"cumulative": ["callouts"]})
    assert_array_equal(values, with_((slice(63, None), 0), np.nan))
    assert noted(dataset, "stopped_reporting")[0].regions == ("R0",)

    caught_up = COUNTS.sum(axis=0) + COUNTS[-7]
    day = date(2021, 1, 1) + timedelta(DAYS)
    later = add(dataset, observations=table_of(caught_up[None], "callouts", first=day))
    assert_allclose(later.panel.values[63:, 0, 0], (caught_up[0] - totals[-1, 0]) / 22)


def test_a_fall_to_zero_is_believed_under_a_new_policy_or_when_declared(mend):
    closed = with_((slice(63, None), 0), 0)
    assert_array_equal(mend(closed, policies=NO_SPANS + "R0,ban,2021-03-05,\n")[0], closed)
    assert_array_equal(mend(closed, {"as_reported": ["callouts"]})[0], closed)


@pytest.mark.parametrize("regions", [slice(None), slice(3, 4)], ids=["all", "one"])
@pytest.mark.parametrize("shares", [(0.7, 0.4, 0.15, 0.04), (0.3,), (0.6, 0.1, 0)])
def test_incomplete_last_days_are_unknown(mend, shares, regions):
    tail = (slice(-len(shares), None), regions)
    values, dataset = mend(with_(tail, (COUNTS[tail] * np.array(shares)[:, None]).round()))
    assert_array_equal(values, with_(tail, np.nan))
    assert noted(dataset, "incomplete")


def test_so_is_a_part_of_the_last_week(mend):
    weeks = COUNTS.reshape(-1, 7, 4).sum(axis=1)
    values, _ = mend(np.vstack([weeks[:-1], COUNTS[-7:-5].sum(axis=0)]), step=7)
    assert_array_equal(values, np.vstack([weeks[:-1], [np.nan] * 4]))


@pytest.mark.parametrize("since", [0, 42])
@pytest.mark.parametrize("cumulative", [False, True])
def test_weekly_sums_among_daily_rows_are_shared_among_their_days(mend, since, cumulative):
    weeks = COUNTS[since:, 0].reshape(-1, 7).sum(axis=1)
    given = COUNTS.cumsum(axis=0) if cumulative else with_((slice(since + 6, None, 7), 0), weeks)
    given[since:, 0][np.arange(DAYS - since) % 7 < 6] = np.nan
    values, dataset = mend(given, {"cumulative": ["callouts"] * cumulative})
    # Nothing tells when the counting of a first running total began.
    known = since + 7 * (cumulative and not since)
    assert_allclose(values[known - DAYS :, 0], (weeks / 7).repeat(7)[known - DAYS :], rtol=1e-6)
    assert noted(dataset, "spread")[0].regions == ("R0",)


def test_one_day_a_week_is_not_taken_for_the_weeks_sum(mend):
    sampled = with_(((np.arange(DAYS) > 41) & (np.arange(DAYS) % 7 != 2), 0), np.nan)
    assert_array_equal(mend(sampled)[0], sampled)


@pytest.mark.parametrize(
    "gaps",
    [[(30, 40)], [(0, 20)], [(day, day + 2) for day in range(5, 77, 7)]],
    ids=["once", "at the start", "every weekend"],
)
def test_a_catch_up_is_never_counted_twice(mend, gaps):
    given = COUNTS.copy()
    for start, stop in gaps:
        given[start:stop, 0], given[stop, 0] = np.nan, COUNTS[start : stop + 1, 0].sum()
    assert mend(given)[0][:, 0].sum() == pytest.approx(COUNTS[:, 0].sum())


def test_blanks_mean_zero_where_a_count_is_often_one_but_never_zero(mend):
    small = COUNTS // 100
    blanks = np.where(small == 0, np.nan, small)
    assert_array_equal(mend(blanks)[0], small)
    assert "`blank_is_zero`" in noted(mend(blanks[:9])[1], "gap")[0].message
    assert_array_equal(mend(blanks[:9], {"blank_is_zero": ["callouts"]})[0], small[:9])


@pytest.mark.parametrize("steps", [34, 39, 41])
def test_the_past_is_mended_as_if_the_data_ended_there(mend, steps):
    given = with_((slice(30, 40), 0), 0)
    given[40, 0] = COUNTS[30:41, 0].sum()
    assert_array_equal(mend(given)[1].panel.head(steps).values[..., 0], mend(given[:steps])[0])


def test_when_all_reports_stop_so_have_the_smallest_regions(mend):
    values = np.column_stack([COUNTS, COUNTS[:, 0] // 300])
    values[-10:] = 0
    assert np.isnan(mend(values)[0][-10:]).all()
