from math import e, exp, log

import pytest
import torch
from torch import nn, tensor
from torch.testing import assert_close

from model.networks.tcfimt.heads import OutcomeHeads
from model.networks.tcfimt.inputs import lagged_means, own_responses
from model.networks.tcfimt.losses import (
    balancing,
    contrast,
    corrupted,
    deviance,
    outcome_loss,
    rising,
)


@pytest.fixture
def heads():
    heads = OutcomeHeads(width=4, policies=3, features=2, outcomes=2, variety=1)
    generator = torch.Generator().manual_seed(0)
    for parameter in heads.parameters():
        nn.init.normal_(parameter, generator=generator)
    return heads


def test_features_are_mean_levels_over_earlier_days_only():
    dose = tensor([0.0, 0, 0, 0, 0, 2, 0, 0, 0, 0])[None, :, None]
    features = lagged_means(dose, lags=(1, 2, 4))[0, :, 0]
    # Days 4 to 9, of a dose on day 5: the day before, and the mean of the two before that.
    assert features.tolist() == [[0, 0], [0, 0], [2, 0], [0, 1], [0, 1], [0, 0]]


def test_a_regions_own_response_is_its_mean_growth_under_each_treatment():
    growth = tensor([0.1, -0.4, 9.0, -0.2])[None, :, None]
    known = tensor([1.0, 1, 0, 1])[None, :, None]
    response, seen = own_responses(growth, known, tensor([0.0, 1, 1, 1])[None, :, None])
    expected = tensor([[0, 0.1], [-0.4, 0.1], [-0.4, 0.1], [-0.3, 0.1]])
    assert_close(response[0], expected, rtol=0.011, atol=0)
    assert seen[0].tolist() == [[0, 1], [1, 1], [1, 1], [1, 1]]


def test_corruption_reverses_one_treatment_in_each_period():
    features = tensor([[[[1.0, 0.25], [0, 0]]], [[[1.0, 0.25], [0, 0]]]])
    expected = tensor([[[[0.0, 0.75], [0, 0]]], [[[1.0, 0.25], [1, 1]]]])
    assert_close(corrupted(features, tensor([0, 1])), expected)


def test_the_heads_match_a_case_worked_by_hand():
    heads = OutcomeHeads(width=1, policies=2, features=1, outcomes=1, variety=0.5)
    heads.load_state_dict(
        {
            "untreated.weight": tensor([[1.0]]),
            "untreated.bias": tensor([0.5]),
            "shared": tensor([[-1.0], [-2], [3], [0], [0], [0]]),
            "individual.weight": tensor([[1.0], [0], [0], [0], [0], [0]]),
            "factors": tensor([[[2.0, 0, 0, 0]], [[0.25, 0, 0, 0]]]),
        }
    )
    growth = heads(tensor([2.0]), tensor([[[1.0], [0.5]]]))
    assert_close(growth.untreated, tensor([[0.2 * 2.5]]))
    assert_close(growth.main, tensor([[[-1 + 0.2 * 0.5 * 2], [-2 * 0.5]]]))
    assert_close(growth.interaction, tensor([[0.5 * 3 * (2 * 1) * (0.25 * 0.5)]]))


def test_the_parts_of_growth_are_the_papers_main_effects_and_interaction(heads):
    generator = torch.Generator().manual_seed(1)
    representation = torch.randn(5, 4, generator=generator)
    features = torch.rand(5, 7, 3, 2, generator=generator)

    def outcome(*given):
        return heads(representation, features * tensor(given)[:, None]).total

    none = outcome(0, 0, 0)
    alone = [outcome(1, 0, 0) - none, outcome(0, 1, 0) - none, outcome(0, 0, 1) - none]
    growth = heads(representation, features)
    assert_close(growth.main, torch.stack(alone, -2))
    assert_close(growth.interaction, outcome(1, 1, 1) - none - sum(alone))
    assert growth.interaction.abs().min() > 0


def test_classifiers_learn_the_treatments_and_the_representation_learns_to_hide_them():
    classifiers = nn.Linear(1, 2, bias=False)
    classifiers.weight.data = tensor([[1.0], [0.0]])
    representation = tensor([[log(3)]], requires_grad=True)
    loss = balancing(classifiers, representation, tensor([[1.0, 0.0]]))
    loss.backward()
    assert loss.item() == pytest.approx(-(log(3 / 4) + log(1 / 2)) / 2)
    assert_close(classifiers.weight.grad, tensor([[-1 / 4], [1 / 2]]) * log(3) / 2)
    assert_close(representation.grad, tensor([[+1 / 4 / 2]]))


def test_the_contrast_is_info_nce_with_an_exponential_similarity():
    medium, observed = tensor([log(3), 0.0]), tensor([1.0, 2.0])
    factual, counterfactual = tensor([1.2, 1.6]), tensor([0.0, 2.0])
    near, far = exp(-(0.75 * 0.2 + 0.25 * 0.4) / 0.5), exp(-0.75 / 0.5)
    for shift in (0, 100):
        loss = contrast(medium + shift, observed, factual, counterfactual, temperature=0.5)
        assert loss.item() == pytest.approx(-log(near / (near + far)), rel=1e-4)


def test_the_contrast_never_rewards_factual_error_and_is_bounded_below():
    zero, guesses = torch.zeros(3, 1), tensor([[0.0], [0.5], [1000.0]])
    assert (contrast(zero, zero, guesses, zero + 1, 0.1).diff() > 0).all()
    assert 0 <= contrast(zero, zero, zero, guesses, 0.1)[-1] < 1e-6


def test_the_outcome_loss_is_least_at_the_mean_and_grows_slowly_with_a_backlog():
    assert deviance(tensor(0.02)).item() == pytest.approx(0.02**2 / 2, rel=0.02)
    assert deviance(tensor(3.0)).item() == pytest.approx(e - 2 + 2 * (e - 1))
    guess = tensor(log(2), requires_grad=True)
    outcome_loss(tensor([1e-9, 2, 4]).log() - guess, tensor(0.3), tensor(1.0)).backward()
    assert guess.grad.item() == pytest.approx(0, abs=1e-5)


def test_the_auxiliary_weights_rise_exponentially():
    assert [rising(progress) for progress in (0, 0.5, 1)] == pytest.approx([0.01, 0.1, 1])
