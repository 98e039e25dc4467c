from dataclasses import replace

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose

from benchmarks.fitting import responding
from model.compute.run import Run
from model.core.card import Sampling
from model.core.spans import Spans
from model.effects.contagion.fitting import fit
from model.effects.contagion.fitting.noise import common_noise
from model.effects.contagion.mechanism.hyperparameters import BELIEFS
from model.evaluation.grades import policy_cards


def test_noise_in_block_levels_is_that_of_integrated_daily_growth():
    given = {"common": 0.02, "common_days": 12.0, "common_report": 0.0}
    factor = common_noise({name: torch.tensor(x).double() for name, x in given.items()}, 6, 7)
    day = np.arange(42)
    means = np.tril(np.ones((42, 42))).reshape(6, 7, 42).mean(1)
    daily = 0.02**2 * np.exp(-abs(day[:, None] - day) / 12)
    assert_allclose(factor @ factor.T, means @ daily @ means.T, rtol=1e-5)


def test_a_policy_seen_only_in_the_first_of_six_years_is_learned(small_world):
    days, rng = 2200, np.random.default_rng(0)
    calendar = np.zeros((days, 4, 1), np.float32)
    for region in range(4):
        calendar[40 + 50 * region : 80 + 50 * region, region] = 1
    growth = -0.03 * np.roll(calendar, 9, 0) + rng.normal(0, 0.005, calendar.shape)
    panel = replace(
        small_world.panel.take(np.arange(4)),
        columns=("cases",),
        values=rng.poisson(3000 * np.exp(growth.cumsum(0))).astype(np.float32),
        policies=("masks",),
        spans=Spans.of(calendar),
    )
    mechanism = responding(panel, effort="quick", dynamics="contagion").effects.mechanism
    assert mechanism.primary.draws["growth"].median() == pytest.approx(-0.03, rel=0.25)


def test_chains_that_disagree_are_extended_and_then_lower_the_grade(small_world, monkeypatch):
    lengths = []

    def disagreeing(draws):
        lengths.append(draws.shape[1])
        return Sampling(chains=len(draws), r_hat=1.3, effective_draws=12, converged=False)

    monkeypatch.setattr(fit, "convergence", disagreeing)
    monkeypatch.setattr(fit, "ROUNDS", (2,))
    monkeypatch.setattr(fit, "DRAWN", 40)
    method = responding(small_world.panel)
    diagnosis = method.diagnose(small_world.panel, 0, Run())
    assert sorted(set(lengths)) == [40, 80, 120, 160]
    assert diagnosis.sampling.r_hat == 1.3
    cards = policy_cards(method, small_world.panel, diagnosis)
    assert all("disagreed about" in " ".join(card.reasons) for card in cards if card.switches)
    assert "good" not in {card.grade for card in cards}


def test_two_regions_are_too_few_to_pass_the_shuffle_check(quick_model, small_world):
    panel, method = small_world.panel.take(np.arange(2)), quick_model().forecaster
    diagnosis = method.diagnose(panel, 19, Run())
    assert not any(check.passed or check.shuffled for check in diagnosis.placebos)
    reasons = [reason for card in policy_cards(method, panel, diagnosis) for reason in card.reasons]
    assert "It could not be checked against the dates of other regions." in reasons


def test_a_checkpoint_names_every_hyperparameter_and_term(quick_model):
    names = {name.rpartition(".")[2] for name in quick_model().forecaster.effects.state_dict()}
    assert {*BELIEFS, "growth", "level", "fatigue", "pairs", "depletion"} <= names
