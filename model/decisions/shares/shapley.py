"""Shapley shares as weighted sums of the values of coalitions."""

from collections import defaultdict
from itertools import combinations
from math import comb

import numpy as np

Coalition = frozenset[int]

MOST_EXACT = 9
"""Up to so many players, every coalition is valued."""


def shapley_weights(players: int) -> dict[Coalition, np.ndarray]:
    """For each coalition to value, from the smallest: its weight in each player's share.

    Exact or sampled, the shares are an average over orders of what each player adds, so they
    sum to the value of all less the value of none.
    """
    weights: defaultdict[Coalition, np.ndarray] = defaultdict(lambda: np.zeros(players))

    def credit(player: int, before: Coalition, weight: float) -> None:
        weights[before | {player}][player] += weight
        weights[before][player] -= weight

    if players <= MOST_EXACT:
        for size in range(players):
            for members in combinations(range(players), size):
                for player in set(range(players)).difference(members):
                    credit(player, frozenset(members), 1 / (players * comb(players - 1, size)))
    else:
        orders = _balanced_orders(players)
        for order in orders:
            for place, player in enumerate(order):
                credit(player, frozenset(order[:place]), 1 / len(orders))
    return dict(sorted(weights.items(), key=lambda item: len(item[0])))


def sampling_error(weights: dict[Coalition, np.ndarray], totals: np.ndarray) -> np.ndarray:
    """By player: the error of the sampled shares in the nearest game whose effects multiply.

    That game's true shares are known, so taking its error from the real game's shares is a control
    variate. It sums to zero. `totals` has a row for each coalition of `weights`, which starts with
    the empty one. Where a total is not positive there is no such game, and the error is zero.
    """
    matrix = np.array(list(weights.values()))
    players = matrix.shape[1]
    members = np.array([[player in one for player in range(players)] for one in weights], float)
    logs = np.log(np.where((totals > 0).all(axis=0), totals, 1))
    effects = np.tensordot(matrix, logs, (0, 0))
    sampled = np.tensordot(matrix, np.exp(np.tensordot(members, effects, 1)), (0, 0))
    # A share of a product is an integral of a polynomial, which Gauss's rule gives exactly.
    nodes, widths = np.polynomial.legendre.leggauss(players // 2 + 1)
    along = 1 + np.multiply.outer((nodes + 1) / 2, np.expm1(effects))
    others = np.tensordot(widths / 2, along.prod(axis=1, keepdims=True) / along, 1)
    return np.asarray(np.exp(logs[0]) * (sampled - np.expm1(effects) * others))


def _balanced_orders(players: int) -> list[list[int]]:
    """Every way to walk round a circle of the players.

    Each player takes each place equally often, and comes before each other player half the time,
    which is exact where only pairs interact. All the walks share the circle's arcs.
    """
    # Shuffled, since neighbours in name, such as two limits on gatherings, often interact.
    circle = np.random.default_rng(0).permutation(players)
    return [np.roll(circle[::way], turn).tolist() for way in (1, -1) for turn in range(players)]
