"""Training and answering away from the CPU, as far as that can be tested without a GPU."""

from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from unittest.mock import patch

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose
from torch.utils._python_dispatch import _disable_current_modes

from model.compute.device import numbers_at_once
from model.core.options import TrainingOptions
from model.effects.contagion.fitting.fit import fit
from model.training import checkpoint
from model.training.train import train
from tests.model.methods.test_rollouts import flips
from tests.model.second_device import SecondDevice


def answers(forecaster, panel):
    alternatives = list(flips(panel, [60, 135, 145]))
    rollouts = forecaster.roll_out(panel, alternatives)
    return [forecaster.totals(panel, alternatives).effect, *(one.scenario for one in rollouts)]


@pytest.fixture(scope="module")
def elsewhere():
    with ProcessPoolExecutor(1, get_context("spawn"), initializer=install) as process:
        yield lambda *call: process.submit(*call).result()


def install():
    global SECOND
    SECOND = SecondDevice.install()
    patch("model.methods.registry.best_device", return_value=SECOND.device).start()
    # The effect model is fitted on the CPU, where watching every call would only take time.
    patch("model.effects.contagion.model.fit", _disable_current_modes()(fit)).start()
    patch("model.baselines.networks.MOST_WINDOWS", 2).start()
    for module in ("methods.method", "effects.contagion.solving.solver"):
        patch(f"model.{module}.numbers_at_once", return_value=10**9).start()


def train_and_answer(panel, method, folder):
    checkpoint.save(train(panel, TrainingOptions(method=method, effort="quick")), folder)
    return answers(checkpoint.load(folder).forecaster, panel)


def test_a_model_trained_on_another_device_gives_the_same_answers_on_the_cpu(
    elsewhere, small_world, method, tmp_path
):
    there = elsewhere(train_and_answer, small_world.panel, method, tmp_path)
    trained = checkpoint.load(tmp_path)
    assert trained.card.device == "second"
    for ours, theirs in zip(answers(trained.forecaster, small_world.panel), there, strict=True):
        assert_allclose(ours, theirs, rtol=1e-4, atol=1e-4 * np.abs(ours).max())


def count_calls(panel, folder):
    forecaster, alternatives = checkpoint.load(folder).forecaster, [*flips(panel, range(120, 150))]
    forecaster.totals(panel, alternatives)
    found = []
    for copies in (1, 20):
        SECOND.counts.clear()
        forecaster.totals(panel, alternatives * copies)
        found.append(dict(SECOND.counts))
    return found


def test_any_number_of_scenarios_takes_the_same_calls_and_one_wait_for_the_device(
    elsewhere, small_world, quick_model, tmp_path
):
    checkpoint.save(quick_model(), tmp_path)
    few, many = elsewhere(count_calls, small_world.panel, tmp_path)
    assert few == many
    assert few["waits"] == 1


def test_a_solve_on_a_gpu_grows_with_the_memory_that_is_free_or_already_its_own():
    def numbers(free, reserved, allocated=0):
        with (
            patch("torch.cuda.mem_get_info", return_value=(free, 80 * 2**30)),
            patch("torch.cuda.memory_reserved", return_value=reserved),
            patch("torch.cuda.memory_allocated", return_value=allocated),
        ):
            return numbers_at_once(torch.device("cuda"))

    assert numbers(2**30, 0) < numbers(2**33, 0) == numbers(2**32, 2**32)
    assert numbers(2**32, 2**32, allocated=2**32) == numbers(2**32, 0)
