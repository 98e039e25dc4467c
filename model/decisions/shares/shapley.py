"""Shapley shares as weighted sums of the values of coalitions."""

from collections import defaultdict
from itertools import combinations
from math import comb

import numpy as np

Coalition = frozenset[int]

MOST_EXACT = 9
"""Up to so many players, every coalition is valued."""

_SAMPLED_COALITIONS = 600


def shapley_weights(players: int) -> dict[Coalition, np.ndarray]:
    """For each coalition to value, its weight in each player's share.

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
    return dict(weights)


def _balanced_orders(players: int) -> list[list[int]]:
    """Every way to walk round a few random circles of the players.

    Each player takes each place equally often, and comes before each other player half the time,
    which is exact where only pairs interact. All the walks round a circle share its arcs.
    """
    random = np.random.default_rng(0)
    count = max(1, _SAMPLED_COALITIONS // (players * (players - 1)))
    return [
        np.roll(circle[::direction], turn).tolist()
        for circle in (random.permutation(players) for _ in range(count))
        for direction in (1, -1)
        for turn in range(players)
    ]
