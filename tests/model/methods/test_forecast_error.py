from copy import deepcopy

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose

from model.baselines.forecast_error import ForecastError
from model.core.errors import NonFinite
from model.core.forecaster import roll_out_calendar
from model.core.outcome import Outcome


def test_calibrated_draws_miss_as_far_as_past_forecasts_did(quick_model):
    spec = quick_model().forecaster.spec.model_copy(
        update={"outcome_types": (Outcome(name="cases"),)}
    )
    rng, sd = np.random.default_rng(0), np.array([0.1, 0.2, 0.3, 0.4])
    past, guess = np.full((56, 200, 1), 1e3), np.full((28, 200, 1), 1e3)
    truths = guess * np.exp(rng.normal(size=(8, 4, 200, 1)) * sd[:, None, None]).repeat(7, 1)
    spread = ForecastError(spec, 4)
    spread.calibrate([(past, guess, truth) for truth in truths])
    noise = spread.noise(past, np.zeros(200, int), 28).numpy()
    assert_allclose(noise[0].reshape(4, 7, -1).mean(1).std(-1), sd, rtol=0.2)
    assert_allclose(spread.noise(past, np.zeros(200, int), 10), noise[:, :10], atol=1e-6)


def test_a_rollout_that_diverges_fails_with_a_reason(quick_model, small_world):
    method, panel = deepcopy(quick_model().forecaster), small_world.panel
    method.effects.mechanism.primary.draws["growth"].fill_(torch.nan)
    method.effects.forget()
    with pytest.raises(NonFinite, match="did not stay finite"):
        roll_out_calendar(method, panel, 1 - panel.calendar, 50)
