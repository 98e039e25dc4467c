"""What is believed of an outcome's linear terms before the data are seen."""

from dataclasses import dataclass

import numpy as np

FIXED, POOLED = -2, -1
"""Kinds of prior. A kind from 0 up is a group of terms under one horseshoe."""
LEVELS, FATIGUE, PAIRS, REVERTING = range(4)
"""The lead outcome's groups."""
DIRECT_GROWTH, DIRECT_LEVELS = range(2)
"""A later outcome's groups."""

LEFT_OUT = 1e-9
"""The scale of a term that is not in the model."""


@dataclass(frozen=True, eq=False)
class Prior:
    """One item a term: those of the policies, and then the others."""

    scale: np.ndarray
    kind: np.ndarray
    sign: np.ndarray
    """+1 or -1 where a term is known to have that sign, else 0."""

    @classmethod
    def of(cls, scale: np.ndarray | float, kind: int, sign: np.ndarray | int = 0) -> "Prior":
        return cls(*np.broadcast_arrays(np.atleast_1d(scale), kind, sign))

    def __add__(self, more: "Prior") -> "Prior":
        return Prior(*map(np.append, vars(self).values(), vars(more).values()))

    @property
    def active(self) -> np.ndarray:
        return self.scale > 10 * LEFT_OUT


def _unless_declared(signs: np.ndarray) -> np.ndarray:
    """A declared direction holds only if no other term can overturn it."""
    return np.where(signs == 0, 1, LEFT_OUT)


def lead_prior(signs: np.ndarray, pairs: np.ndarray, supported: np.ndarray) -> Prior:
    """`signs` are the declared directions, and `supported` the pairs that the data can show."""
    free = _unless_declared(signs)
    paired = np.where(supported, free[pairs].min(1, initial=1), LEFT_OUT)
    drift, depletion = Prior.of(0.1, FIXED), Prior.of(0.02, FIXED, sign=1)
    return (
        Prior.of(0.02, POOLED, signs)
        + Prior.of(0.02 * free, LEVELS)
        + Prior.of(np.full(len(signs), 0.003), FATIGUE)
        + Prior.of(0.002 * paired, PAIRS)
        + drift
        + depletion
        + Prior.of(0.002, REVERTING, sign=1)
    )


def follower_prior(signs: np.ndarray) -> Prior:
    free = _unless_declared(signs)
    direct = Prior.of(0.001 * free, DIRECT_GROWTH) + Prior.of(0.02 * free, DIRECT_LEVELS)
    drift, following, unused = (Prior.of(scale, FIXED) for scale in (0.1, 1.0, LEFT_OUT))
    return direct + drift + following + unused
