"""The terms through which policies move an outcome's log, before any lag or feedback.

Each is a named block of coefficients. A new entry in `TERMS` is fitted, stored and solved with
no other change. Attention fusing (the paper's equation 5) is, to second order, a sum over
policies, over policies by time since their start, and over pairs. Written out so, it is linear in
its weights and has a posterior.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np
import torch
from jaxtyping import Float, Int
from torch import Tensor

from model.core.axes import Calendar
from model.effects.inference.prior import Family

MOST_PAIRS = 66
"""All pairs of twelve policies. More would cost much, and few of them could be told apart."""
FEWEST_PAIRED_DAYS = 14
"""Two policies must have been seen together, and each alone, for this long to show a pair term."""


@dataclass(frozen=True, eq=False)
class Doses:
    """What terms read of some policies. Levels are in multiples of the usual one."""

    policies: Int[Tensor, " policy"]
    level: Float[Tensor, "policy 1 *at"]
    age: Float[Tensor, "policy 1 *at"]
    """Days since it was switched on."""
    fatigue_days: Tensor
    synchrony: Float[Tensor, "policy 1 *at"]
    modifier: Float[Tensor, "policy member *at"] | None
    pairs: Int[Tensor, " pair"]
    """Those that one of `policies` is part of."""
    together: Float[Tensor, "1 pair *at"]


@dataclass(frozen=True)
class Term:
    name: str
    exposure: Callable[[Doses], Float[Tensor, "group column *at"]]
    integrated: bool
    """Whether it moves the outcome's growth, and not its level."""
    family: Family
    scale: float
    """Of its prior: a day's growth for an integrated term, and otherwise the log level."""
    of: Literal["policy", "member", "pair"] = "policy"
    """It has a coefficient for each policy, each policy and member of the network, or each pair."""
    ages: bool = False
    """Whether it reads `Doses.age`, which under a rule differs between draws."""

    def rows(self, coefficients: Tensor, doses: Doses, policies: int) -> Tensor:
        """The coefficients that `doses` meet, as [group, column, ...]."""
        if self.of == "pair":
            return coefficients.index_select(0, doses.pairs)[None]
        grouped = coefficients.view(policies, -1, *coefficients.shape[1:])
        return grouped.index_select(0, doses.policies)


def _worn(doses: Doses) -> Tensor:
    return doses.level * (1 - torch.exp(doses.age * (-1 / doses.fatigue_days)))


def _modified(doses: Doses) -> Tensor:
    assert doses.modifier is not None
    return doses.level * doses.modifier


GROWTH = Term("growth", lambda doses: doses.level, True, "pooled", 0.02)
"""A typical measure lowers R by a tenth, which over a generation of five days is 2% a day."""
LEVEL = Term("level", lambda doses: doses.level, False, "horseshoe", 0.02)
"""A step in the outcome, as more testing gives."""
FATIGUE = Term("fatigue", _worn, True, "horseshoe", 0.003, ages=True)
"""The part of the growth term that wears off with time since the start."""
PAIRS = Term("pairs", lambda doses: doses.together, True, "horseshoe", 0.002, "pair")
MODIFIED = Term("modified", _modified, True, "normal", 1.5, "member")
"""How the network finds the growth term to vary with place, season and state. 1 trusts it."""
SHARED = Term("shared", lambda doses: doses.level * doses.synchrony, True, "normal", 0)
"""What differences in timing miss where all regions switched at once: see `fitting.readings`."""

TERMS = (GROWTH, LEVEL, FATIGUE, PAIRS, MODIFIED, SHARED)
DIRECT = (GROWTH, LEVEL)
"""A later outcome's own terms, beside what it takes from the primary one."""


def pressure(
    doses: Doses, coefficients: Mapping[Term, Float[Tensor, "group column *at"]]
) -> tuple[Float[Tensor, "then_pairs ..."], Float[Tensor, "then_pairs ..."]]:
    """What is added to growth and to the level, for each policy's lag and then the pairs'."""
    added = {term: (term.exposure(doses) * rows).sum(1) for term, rows in coefficients.items()}
    total = added[GROWTH].new_zeros(2, len(doses.policies) + 1, *added[GROWTH].shape[1:])
    for term, part in added.items():
        total[int(term.integrated), slice(-1, None) if term.of == "pair" else slice(-1)] += part
    return total[1], total[0]


def pair_count(policies: int) -> int:
    return min(policies * (policies - 1) // 2, MOST_PAIRS)


def best_pairs(calendar: Calendar) -> tuple[np.ndarray, np.ndarray]:
    """The pairs most often seen together and each without the other, and whether they ever were.

    For a nested pair, or one that always comes together, the product is just one of the two.
    """
    on = (calendar != 0).reshape(-1, calendar.shape[-1]).astype(np.float32)
    both = on.T @ on
    first, second = np.triu_indices(len(both), 1)
    together = both[first, second]
    support = np.minimum(together, np.minimum(both[first, first], both[second, second]) - together)
    best = np.argsort(-support, kind="stable")[: pair_count(len(both))]
    return np.stack([first[best], second[best]], axis=1), support[best] >= FEWEST_PAIRED_DAYS
