"""What an answer totals over, and what else it is asked to measure there."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from jaxtyping import Float

from model.core.axes import Index
from model.core.card import Card
from model.core.errors import InvalidInput
from model.scenarios.data.record import Record
from model.scenarios.request import Cost, Reporting

Prices = dict[int, Float[np.ndarray, " region"]]
"""By policy: what a day of it costs."""


@dataclass(frozen=True, eq=False)
class Cover:
    """Some regions. There is one object for each set, so that scenarios share its work."""

    record: Record
    regions: Index

    @cached_property
    def flags(self) -> np.ndarray:
        return np.bincount(self.regions, minlength=len(self.record.regions.names)) > 0

    @property
    def is_whole(self) -> bool:
        return len(self.regions) == len(self.record.regions.names)

    @cached_property
    def weights(self) -> Float[np.ndarray, "outcome region"]:
        """What each region counts for in the joint figure; 0 outside the cover."""
        weights = np.zeros((len(self.record.outcomes), len(self.flags)))
        population = self.record.population[self.regions].astype(np.float64)
        weights[:, self.regions] = [one.weights(population) for one in self.record.outcome_types]
        return weights


@dataclass(frozen=True, eq=False)
class Scope:
    over: Cover
    thresholds: dict[int, float]
    """By outcome."""
    generation_days: float | None
    prices: Prices

    @property
    def content(self) -> bytes:
        """Equal for scopes that measure the same."""
        prices = sorted((policy, price.tolist()) for policy, price in self.prices.items())
        asked = sorted(self.thresholds.items()), self.generation_days, prices
        return repr(asked).encode() + self.over.flags.tobytes()


def scope_of(asked: Reporting, record: Record, card: Card) -> Scope:
    if asked.generation_days and card.dynamics != "contagion":
        raise InvalidInput(
            "This model is not of an epidemic, so it has no R. Leave `generation_days` out.",
            "generation_days",
            asked.generation_days,
        )
    levels = asked.thresholds or {}
    outcomes = record.outcome_names.each(list(levels), "thresholds")
    return Scope(
        cover_of(record, asked.over, "over"),
        dict(zip(outcomes, levels.values(), strict=True)),
        asked.generation_days,
        prices_of(asked.costs or (), record, "costs"),
    )


@lru_cache(8)
def cover_of(record: Record, names: tuple[str, ...] | None, field: str) -> Cover:
    return Cover(record, record.regions.some(names, field))


def prices_of(costs: Sequence[Cost], record: Record, field: str) -> Prices:
    everywhere = np.arange(len(record.regions.names))
    prices = {}
    for policy, cost in zip(
        record.policies.each([cost.policy for cost in costs], field), costs, strict=True
    ):
        usual = float(cost.cost_per_person_day is None)
        flat = usual if cost.cost_per_day is None else cost.cost_per_day
        prices[policy] = np.full(len(everywhere), flat, np.float64)
        if cost.cost_per_person_day:
            people = record.people_in(everywhere, "`cost_per_person_day`", field)
            prices[policy] += cost.cost_per_person_day * people
    return prices
