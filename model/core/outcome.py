"""What kind of quantity an outcome is, and so how it is totalled, scaled and bounded."""

from typing import Literal

import numpy as np
from jaxtyping import Float
from pydantic import BaseModel, ConfigDict, Field

Kind = Literal["count", "stock", "rate"]
Link = Literal["log", "identity"]

EPIDEMIC_COUNTS = ("cases", "deaths")
"""Columns whose very names say that they count people, in the order in which they happen."""


def epidemic_stage(name: str) -> int | None:
    """The place in `EPIDEMIC_COUNTS` of a name such as `new_cases`."""
    last = name.rpartition("_")[2]
    return EPIDEMIC_COUNTS.index(last) if last in EPIDEMIC_COUNTS else None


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
    signed: bool = Field(False, description="Whether it can be negative.")
    people: bool = Field(True, description="Whether it cannot exceed the population.")

    def weights(self, population: Float[np.ndarray, " region"]) -> Float[np.ndarray, " region"]:
        """What each of some regions counts for in their joint figure."""
        if self.kind != "rate":
            return np.ones(len(population))
        size = population if (population > 0).all() else np.ones(len(population))
        return np.asarray(size / size.sum(dtype=np.float64))

    def moved(
        self, centre: Float[np.ndarray, "*at"], draws: Float[np.ndarray, "*at draw"]
    ) -> Float[np.ndarray, "*at"]:
        """The mean of some draws on the scale of the link: exactly `centre` where all equal it."""
        if self.link == "identity":
            return np.asarray(centre + (draws - centre[..., None]).mean(-1))
        ratio = np.maximum(draws / centre[..., None], np.finfo(draws.dtype).tiny)
        return np.asarray(centre * np.exp(np.log(ratio).mean(-1)))

    def step_weight(self, steps: int) -> float:
        """What each of so many steps counts for in their joint figure."""
        return 1.0 if self.kind == "count" else 1 / steps
