from itertools import permutations

import numpy as np
import pytest
from numpy.testing import assert_allclose

from model.decisions.shares.shapley import MOST_EXACT, sampling_error, shapley_weights


def shares(players, value):
    return sum(
        weight * value(list(members)) for members, weight in shapley_weights(players).items()
    )


def corrected(players, value):
    weights = shapley_weights(players)
    totals = np.array([value(list(members)) for members in weights])
    return shares(players, value) - sampling_error(weights, totals)


def test_few_players_get_the_average_over_every_order():
    worth = np.random.default_rng(0).normal(size=2**4)

    def value(members):
        return worth[sum(2**member for member in members)]

    expected = np.zeros(4)
    for order in permutations(range(4)):
        for place, player in enumerate(order):
            expected[player] += (value(order[: place + 1]) - value(order[:place])) / 24
    assert_allclose(shares(4, value), expected)


@pytest.mark.parametrize("players", [1, 2, MOST_EXACT, MOST_EXACT + 1, 30])
def test_shares_add_up_and_a_player_without_effect_gets_none(players):
    effects = np.append(0, np.random.default_rng(1).uniform(-0.5, 0.1, players - 1))
    found = corrected(players, lambda members: np.exp(effects[members].sum()))
    assert found.sum() == pytest.approx(np.expm1(effects.sum()), abs=1e-12)
    assert found[0] == pytest.approx(0, abs=1e-12)


def test_sampled_shares_are_exact_for_pairs_and_close_for_effects_that_multiply():
    random = np.random.default_rng(2)
    pairs, effects = random.normal(size=(12, 12)), random.uniform(-0.4, 0, 12)
    found = shares(12, lambda members: pairs[members][:, members].sum())
    assert_allclose(found, (pairs.sum(axis=0) + pairs.sum(axis=1)) / 2)

    # A player's share of a product is an integral along the diagonal of its multilinear extension.
    def exact(effects):
        along = 1 + np.linspace(0, 1, 2001)[:, None] * np.expm1(effects)
        return np.expm1(effects) * (along.prod(axis=1, keepdims=True) / along).mean(axis=0)

    # A total over days, on some of which the policies have had only a third of their effect.
    found = corrected(
        12, lambda members: np.exp(np.array([1, 1 / 3]) * effects[members].sum()).sum()
    )
    expected = exact(effects) + exact(effects / 3)
    assert_allclose(found, expected, atol=0.002 * abs(expected.sum()))
