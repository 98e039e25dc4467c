"""An effect in a sentence or two, as a brief would give it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from model.core.axes import Index
from model.core.outcome import Outcome
from model.core.words import capital, counted, listed, long_date, period, step_name
from model.reports.figures import Bounds, amount, figure, scaled, shown
from model.scenarios.data.record import PEOPLE
from model.scenarios.resolve import Resolved

Numbers = Mapping[str, Any]
"""The numbers of a `summary.Summary`, as plain values."""

_NAMED = 3
"""More regions than this are counted in a sentence, and named in the question above it."""

_WORTH_SAYING = 0.05
"""Spillover under this share of the effect would hardly change its two figures."""


@dataclass(frozen=True, eq=False)
class Telling:
    """One outcome of one scenario, told in totals or per 100,000 people."""

    resolved: Resolved
    outcome: Outcome
    per_people: bool = False

    @property
    def over(self) -> Index:
        return self.resolved.scope.over.regions

    @property
    def edited(self) -> Index:
        return self.resolved.edited_within

    @property
    def name(self) -> str:
        return self.resolved.card.said(self.outcome.name)

    @property
    def things(self) -> str:
        return self.name + (f" per {PEOPLE:,} people" if self.per_people else "")

    @property
    def has_percent(self) -> bool:
        return self.outcome.name not in self.resolved.record.below_zero

    def factor(self, regions: Index | int) -> float:
        """From the total of some regions to what is told of them."""
        if not self.per_people:
            return 1
        people = self.resolved.record.population[regions]
        return PEOPLE / float(people.sum(dtype=np.float64) if people.ndim else people)

    def sentence(self, numbers: Numbers) -> str:
        """It leads with the edited regions, whose change a total over all would drown."""
        whole = "" if self.resolved.scope.over.is_whole else f" in {self._named(self.over)}"
        if not (self.resolved.scenario.edits or self.resolved.against):
            return self._outlook(scaled(numbers["baseline"], self.factor(self.over)), whole)
        effect = scaled(numbers["effect"], self.factor(self.over))
        own = numbers.get("average_effect" if self.outcome.kind == "rate" else "edited_regions")
        if not (self.resolved.is_partial and own):
            return self.claim(effect, whole, self._when(staggered=False)) + self._readings(numbers)
        own = scaled(own, self.factor(self.edited))
        where = f" in {self._named(self.edited, 'edited region')}"
        text = self.claim(own, where, self._when(staggered=self.outcome.kind == "rate"))
        spilt = numbers["spillover"]["median"]
        if abs(spilt) > _WORTH_SAYING * abs(numbers["effect"]["median"]) or numbers.get("readings"):
            text += f" Counting spillover, it is {self.size(effect)}{whole or ' in all regions'}"
            text += f"{self.within(effect)}."
        return text + self._readings(numbers)

    def claim(self, effect: Bounds, where: str, when: str) -> str:
        """It claims no more than the interval does."""
        lower, upper, things = effect["lower"], effect["upper"], self.things
        if lower == upper == 0:
            return f"No change in {things}{where} {when}."
        size, within = self.size(effect), self.within(effect)
        if lower <= 0 <= upper:
            return f"No clear change in {things}{where} {when}: {size}{within}."
        if self.outcome.kind == "rate":
            return f"{capital(things)}{where}: {size} {when}{within}."
        return f"{capital(size)} {things}{where} {when}{within}."

    def _outlook(self, total: Bounds, where: str) -> str:
        """With no edit the question is the total, and "no change" would read as a flat forecast."""
        record, window = self.resolved.record, self.resolved.window
        told = shown("", total, amount)
        value, within = f"about {told['value']}", told["range"] and f" (90%: {told['range']})"
        when = self._period(window.start)
        basis = "As recorded" if window.end <= record.as_of else "With policies as they stand"
        if self.outcome.kind == "rate":
            return f"{basis}, {self.things}{where}: {value} {when}{within or ''}."
        return f"{basis}: {value} {self.things}{where} {when}{within or ''}."

    def size(self, effect: Bounds) -> str:
        return f"about {self._moved(effect['median'])}"

    def within(self, effect: Bounds) -> str:
        lower, upper = effect["lower"], effect["upper"]
        if lower <= 0 <= upper:
            return f" (90%: {self._moved(lower)} to {self._moved(upper)})"
        least, most = map(figure, sorted((abs(lower), abs(upper))))
        return "" if least == most else f" (90%: {least} to {most})"

    def _moved(self, value: float) -> str:
        if self.outcome.kind == "rate":
            up, down = "higher", "lower"
        else:
            up, down = "more", "fewer" if self.outcome.name.endswith("s") else "less"
        return f"{figure(abs(value))} {up if value > 0 else down}" if value else "0"

    def _when(self, *, staggered: bool) -> str:
        resolved = self.resolved
        grid, window = resolved.record.grid, resolved.window
        first, is_count = window.start, self.outcome.kind == "count"
        changed = resolved.first_changed
        if is_count and changed.min() >= first:
            last = step_name(grid, window.end)
            return f"by the end of {last}" if grid.by_month else f"by {long_date(resolved.end)}"
        if staggered:
            firsts = np.maximum(changed[self.edited], first)
            if firsts.min() < firsts.max():
                last = step_name(grid, window.end)
                return f"on average, from each region's first change until the end of {last}"
            first = int(firsts[0])
        return self._period(first)

    def _period(self, first: int) -> str:
        grid, last = self.resolved.record.grid, self.resolved.window.end
        days = period(grid, first, last)
        if first == last and grid.step != "week":
            return f"{'in' if grid.by_month else 'on'} {days}"
        return f"from {days}" if self.outcome.kind == "count" else f"on average from {days}"

    def _named(self, places: Index, noun: str = "chosen region") -> str:
        record = self.resolved.record
        regions = record.regions.of(places)
        if len(regions) <= _NAMED:
            return listed([record.label(region) for region in regions])
        return record.group_of(regions) or f"the {counted(len(regions), noun)}"

    def _readings(self, numbers: Numbers) -> str:
        if not (readings := numbers.get("readings")):
            return ""
        timing, credited = (
            scaled(readings[name], self.factor(self.over)) for name in ("timing", "credited")
        )
        return (
            f" Comparing early regions with late ones gives {self.size(timing)}"
            f"{self.within(timing)}. If the policies also caused the change that all regions "
            f"shared, it is {self.size(credited)}{self.within(credited)}."
        )
