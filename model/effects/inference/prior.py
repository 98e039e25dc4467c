"""Named blocks of coefficients, and what is believed of them before the data are seen."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import accumulate
from typing import Literal

import numpy as np

Family = Literal["normal", "pooled", "horseshoe"]
"""`pooled` coefficients share a learned mean and spread. `horseshoe` ones stay near zero unless
the data insist."""


@dataclass(frozen=True, eq=False)
class Prior:
    """Of one block. A coefficient whose scale is zero is not in the model."""

    family: Family
    scale: np.ndarray
    sign: np.ndarray | int = 0
    """+1 or -1 where a coefficient is known to have that sign."""

    @classmethod
    def single(cls, family: Family, scale: float, sign: int = 0) -> "Prior":
        return cls(family, np.array([scale]), sign)


def layout(sizes: Mapping[str, int]) -> dict[str, slice]:
    """Where each block stands when all are laid end to end."""
    ends = accumulate(sizes.values())
    return {name: slice(end - sizes[name], end) for name, end in zip(sizes, ends, strict=True)}
