"""The columns that a world publishes beside its cases and deaths."""

import numpy as np

from model.simulators.epidemic.conditions import FOUND_PER_TEST, Regions
from model.simulators.epidemic.outbreak import Outbreak
from model.simulators.epidemic.spec import WorldSpec

_SEQUENCED = 200
"""Samples a day from which a region's variant share is estimated."""
_TESTS_PER_HEAD = 3e-3
"""A day, once testing has grown: about the US rate of late 2020."""
_ERROR = 0.03
"""Of a day's log tests or log mobility, as a standard deviation."""


class Covariates:
    def __init__(self, spec: WorldSpec, population: Regions) -> None:
        self._rng, self._population = spec.stream("covariates"), population
        # The policy that finds cases does so by more tests, by better aimed ones, or by both.
        self._by_more_tests = self._rng.random()
        shown = {
            "variant_share": spec.variant,
            "tests": spec.testing,
            "temperature": spec.uneven,
            "mobility": spec.mobility,
        }
        self.names = tuple(name for name in shown if shown[name])

    def measure(self, outbreak: Outbreak) -> np.ndarray:
        """On the day that it last lived, by region and column."""
        today, people, rng = outbreak.today, outbreak.behaviour, self._rng
        errors = rng.normal(0, _ERROR, (2, len(self._population)))
        tests = today.testing + self._by_more_tests * people.finding / FOUND_PER_TEST + errors[0]
        measured = {
            "variant_share": rng.binomial(_SEQUENCED, today.variant_share) / _SEQUENCED,
            "tests": np.round(_TESTS_PER_HEAD * self._population * np.exp(tests)),
            "temperature": today.temperature,
            "mobility": 100 * np.exp(today.movement + people.movement + errors[1]),
        }
        return np.array([measured[name] for name in self.names]).reshape(-1, len(tests)).T
