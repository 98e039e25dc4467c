"""A dataset as arrays."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cached_property

import numpy as np
from jaxtyping import Float

from model.core.axes import Calendar, Index, Values
from model.core.errors import unknown_name
from model.core.grid import Step, TimeGrid
from model.core.matching import match
from model.core.names import fold
from model.core.outcome import Kind
from model.core.spans import OPEN, Spans
from model.core.words import spaced


@dataclass(frozen=True, eq=False)
class Flows:
    """Directed edges between different regions, sorted by destination and then origin.

    `weight` has one row when flows are undated. Otherwise it has a row a day, all NaN on a day
    without flows, and zero for a pair that is absent on a day with flows.
    """

    origin: Index
    destination: Index
    weight: Float[np.ndarray, "day edge"]
    dated: bool = False

    @classmethod
    def none(cls) -> "Flows":
        return cls(np.zeros(0, np.int64), np.zeros(0, np.int64), np.zeros((1, 0), np.float32))


@dataclass(frozen=True, eq=False)
class Panel:
    """Regions over time, with arrays in float32. Immutable, and hashed by identity.

    A cohort is one panel whose graph falls into parts: `systems` names the part of each region,
    the regions of one system stand together, and region names repeat between systems.
    """

    first: date
    step: Step
    regions: tuple[str, ...]
    columns: tuple[str, ...]
    values: Values
    policies: tuple[str, ...]
    spans: Spans
    flows: Flows
    population: Float[np.ndarray, " region"]
    """NaN where unknown."""
    trait_names: tuple[str, ...]
    traits: Float[np.ndarray, "region trait"]
    """Fixed covariates; NaN where missing."""
    systems: tuple[str, ...] | None = None
    running_totals: tuple[str, ...] = ()
    """Columns that look cumulative and were not declared either way."""
    kinds: Mapping[str, Kind] = field(default_factory=dict)
    """Of the columns whose kind was declared, or is settled by the data."""
    groups: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """The regions of each group, such as a country's."""
    labels: Mapping[str, str] = field(default_factory=dict)
    """The full names of the regions that have one."""
    spellings: Mapping[str, str] = field(default_factory=dict)
    """Of the columns whose headers have capitals to keep, such as `GDP growth`."""

    @cached_property
    def grid(self) -> TimeGrid:
        return TimeGrid(self.step, self.first)

    @property
    def steps(self) -> int:
        return len(self.values)

    @property
    def last(self) -> date:
        return self.date_of(self.steps - 1)

    def said(self, column: str) -> str:
        """A column's name as a sentence gives it."""
        return self.spellings.get(column) or spaced(column)

    def date_of(self, step: int) -> date:
        return self.grid.date_of(step)

    def step_of(self, day: date) -> int:
        """The last step dated on or before `day`."""
        return self.grid.step_of(day)

    def steps_in(self, days: int) -> int:
        """How many steps make up so many days, at least one."""
        return self.grid.steps_in(days)

    def series(self, columns: Sequence[str]) -> Values:
        for name in columns:
            if name not in self.columns:
                raise unknown_name("column", name, self.columns, "outcomes")
        return self.values[:, :, [self.columns.index(name) for name in columns]]

    def traits_named(self, names: Sequence[str]) -> Float[np.ndarray, "region trait"]:
        """A trait that this version of the dataset lacks is missing."""
        traits = np.pad(self.traits, ((0, 0), (0, 1)), constant_values=np.nan)
        return traits[
            :, [self.trait_names.index(n) if n in self.trait_names else -1 for n in names]
        ]

    @cached_property
    def calendar(self) -> Calendar:
        return self.spans.calendar((self.steps, len(self.regions), len(self.policies)), self.grid)

    def held(self, steps: int) -> Calendar:
        """The calendar over `steps` days, with policies held as they stood on the last date.

        In weekly data that need not be the last week's state, which most of its days decide.
        """
        calendar = np.zeros((steps, *self.calendar.shape[1:]), np.float32)
        calendar[: self.steps] = self.calendar[:steps]
        known = self.spans.known_on(self.grid.last_day(self.steps - 1))
        standing = known.take(known.end == OPEN)
        calendar[self.steps :, standing.region, standing.policy] = standing.level
        return calendar

    def head(self, steps: int) -> "Panel":
        """The first `steps` days, with no trace of anything dated later."""
        flows = self.flows
        if flows.dated:
            seen = (flows.weight[:steps] > 0).any(axis=0)
            weight = flows.weight[:steps, seen]
            flows = Flows(flows.origin[seen], flows.destination[seen], weight, dated=True)
        spans = self.spans.known_on(self.grid.last_day(steps - 1))
        return replace(self, values=self.values[:steps], spans=spans, flows=flows)

    def take(self, regions: Index) -> "Panel":
        """Some regions, given in rising order, with the flows among them."""
        position = np.full(len(self.regions), -1)
        position[regions] = np.arange(len(regions))
        spans = self.spans.take(position[self.spans.region] >= 0)
        origin, destination = position[self.flows.origin], position[self.flows.destination]
        kept = (origin >= 0) & (destination >= 0)
        return replace(
            self,
            regions=tuple(self.regions[i] for i in regions),
            values=self.values[:, regions],
            spans=replace(spans, region=position[spans.region]),
            flows=Flows(
                origin[kept], destination[kept], self.flows.weight[:, kept], self.flows.dated
            ),
            population=self.population[regions],
            traits=self.traits[regions],
            systems=self.systems and tuple(self.systems[i] for i in regions),
        )

    @cached_property
    def system_index(self) -> Index:
        """The number of each region's system, counted from 0 in order of appearance."""
        names = np.array(self.systems or ("",) * len(self.regions))
        return np.concatenate([[0], np.cumsum(names[1:] != names[:-1])])

    def first_systems(self, regions: int) -> "Panel":
        """The leading systems that hold about so many regions; at least one."""
        last = self.system_index[min(regions, len(self.regions)) - 1]
        if last == self.system_index[-1]:
            return self
        return self.take(np.flatnonzero(self.system_index <= last))

    def system(self, name: str) -> "Panel":
        """One system of a cohort."""
        name = match("system", name, dict.fromkeys(self.systems or ()), "system")
        return self.take(np.flatnonzero(np.array(self.systems) == name))

    def with_policies(self, policies: Sequence[str]) -> "Panel":
        """The same panel on a model's policy axis: others are dropped, absent ones never on."""
        if tuple(policies) == self.policies:
            return self
        axis = {fold(name): position for position, name in enumerate(policies)}
        position = np.array([axis.get(fold(name), -1) for name in self.policies], np.int64)
        spans = self.spans.take(position[self.spans.policy] >= 0)
        return replace(
            self, policies=tuple(policies), spans=replace(spans, policy=position[spans.policy])
        )
