"""What kind of quantity an outcome is, and so how it is totalled, scaled and bounded."""

from typing import Literal

import numpy as np
from jaxtyping import Float
from pydantic import BaseModel, ConfigDict, Field

Kind = Literal["count", "stock", "rate"]
Link = Literal["log", "identity"]

EPIDEMIC_COUNTS = ("cases", "deaths")
"""Columns whose very names say that they count people, in the order in which they happen."""


class Outcome(BaseModel):
    """One predicted column. The defaults describe a count of people."""

    model_config = ConfigDict(frozen=True)

    name: str
    kind: Kind = Field(
        "count",
        description="A `count` is summed over time and regions. A `stock` is averaged over time "
        "and summed over regions. A `rate` is averaged over both.",
    )
    link: Link = Field(
        "log", description="Policies multiply the outcome (`log`) or add to it (`identity`)."
    )
    people: bool = Field(True, description="Whether it cannot exceed the population.")

    def weights(self, population: Float[np.ndarray, " region"]) -> Float[np.ndarray, " region"]:
        """What each of some regions counts for in their joint figure."""
        if self.kind != "rate":
            return np.ones(len(population))
        size = population if (population > 0).all() else np.ones(len(population))
        return np.asarray(size / size.sum(dtype=np.float64))

    def step_weight(self, steps: int) -> float:
        """What each of so many steps counts for in their joint figure."""
        return 1.0 if self.kind == "count" else 1 / steps
