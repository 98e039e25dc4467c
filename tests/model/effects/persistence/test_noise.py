"""The banded filter against the dense covariance that it stands for."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from model.effects.persistence.curves import KNOTS, Basis
from model.effects.persistence.noise import SEASON_KEPT, UNKNOWN, Filter, Noise
from model.effects.persistence.stepping import Doses

NOISE = Noise(0.3, 0.2, 0.1, 0.05, 0.7, 0, memory=0.6, momentum=0.8)
STEPS = 30


def dense(season, extra):
    step = np.arange(STEPS)
    lag, summed = abs(step[:, None] - step), np.tril(np.ones((STEPS, STEPS)))
    slopes = NOISE.drifting * NOISE.momentum**lag / (1 - NOISE.momentum**2)
    shocks = np.diag([UNKNOWN] + [NOISE.lasting] * (STEPS - 1))
    return (
        np.diag(NOISE.white + extra)
        + NOISE.passing * NOISE.memory**lag / (1 - NOISE.memory**2)
        + summed @ (shocks + slopes) @ summed.T
        + (season > 1) * NOISE.seasonal * (lag % season == 0) * SEASON_KEPT ** (lag // season)
    )


@pytest.mark.parametrize("season", [1, 4, 12])
def test_the_filter_is_the_cholesky_factor_of_the_covariance(season):
    rng = np.random.default_rng(0)
    extra, series = rng.exponential(size=(2, STEPS)), rng.normal(size=(2, STEPS))
    series[:, 0], extra[1, 7] = 0, UNKNOWN
    banded = Filter(NOISE, season, extra)
    white = banded.whiten(series)
    for region in range(2):
        covariance = dense(season, extra[region])
        root = np.linalg.cholesky(covariance)
        assert_allclose(white[region], np.linalg.solve(root, series[region]), atol=1e-4)
        smoothed = NOISE.white * np.linalg.solve(covariance, series[region])
        assert_allclose(banded.white_part(series, NOISE.white)[region], smoothed, atol=1e-4)
    assert_allclose(banded.colour(white[..., None])[..., 0], series, atol=1e-6)


def test_a_rise_in_dose_starts_the_curve_anew_and_a_repeal_ends_it():
    basis, dose = Basis(10, 10), np.array([0, 1, 1, 1, 3, 3, 0, 0.0])
    curve = np.r_[np.minimum(basis.knots + 1, 3) / 3, 0, 0]
    assert_allclose(basis.columns(dose) @ curve, np.array([0, 1, 2, 3, 5, 7, 0, 0]) / 3)
    assert basis.columns(dose)[6, KNOTS:].tolist() == [3, 3]


def test_terms_taken_a_step_at_a_time_are_those_of_the_whole_calendar():
    basis = Basis(60, 12)
    dose = np.random.default_rng(1).integers(0, 3, (4, 10)).repeat(7, 1).astype(np.float32)
    doses = Doses(basis, dose[:, :25], 45, 1)
    stepped = [doses.advance(dose[:, step, None])[:, 0] for step in range(25, 70)]
    assert_allclose(np.stack(stepped, 1), basis.columns(dose)[:, 25:], atol=1e-6)
