"""Governments that react to the published cases, which is what confounds their policies."""

import numpy as np
from jaxtyping import Float

from model.simulators.epidemic.behaviour import ALARMING
from model.simulators.epidemic.spec import TURNING_DAY, WorldSpec
from model.simulators.epidemic.truth import Truth

_SHORTEST_DAYS = 21
_MOST_SWITCHES_A_DAY = 0.05
_EMERGENCY_DAYS = TURNING_DAY + 60
"""The measures of a first wave stand for two months, as those of spring 2020 did."""


class Governments:
    def __init__(self, spec: WorldSpec, population: np.ndarray, truth: Truth) -> None:
        rng, shape = spec.stream("governments"), (spec.regions, spec.policies)
        self._rng, self._truth, self._step_days = rng, truth, spec.grid.days_in(1)
        self._reactivity = spec.setting("reactivity")
        taste = rng.normal(0, 0.3, (shape[0], 1)) + rng.normal(0, 0.25, shape[1])
        self._threshold = np.log(ALARMING * population)[:, None] + taste
        self._threshold += rng.normal(0, 0.3, shape)
        self._on = np.zeros(shape, bool)
        self._days_since_switch = np.full(shape, _SHORTEST_DAYS)
        self._population, self._emergency_days = population, spec.first_wave * _EMERGENCY_DAYS
        # Region, policy and chance each move a date, but all act within about a week.
        dates = spec.stream("first measures")
        parts = (dates.normal(0, 1.2, size) for size in ((shape[0], 1), shape[1], shape))
        self._due = TURNING_DAY + sum(parts)

    def decide(self, cases: Float[np.ndarray, "day region"]) -> Float[np.ndarray, "region policy"]:
        """The policies in force for the next step, given the cases published so far."""
        if len(cases) < self._emergency_days:
            # The regions that are worst hit go about a day sooner.
            hit = np.log((cases.sum(axis=0) + 1) / self._population)
            sooner = self._reactivity / 4 * (hit - np.median(hit))[:, None]
            self._enact(self._on | (len(cases) + self._step_days // 2 >= self._due - sooner))
        elif len(cases) >= 14:
            before, now = np.log(cases[-14:].reshape(2, 7, -1).mean(axis=1) + 0.5)
            # They look two weeks ahead.
            alarm = (now + 2 * (now - before))[:, None] - self._threshold
            urge = self._reactivity * np.where(self._on, -alarm, alarm) - 1.5
            chance = _MOST_SWITCHES_A_DAY * self._step_days * (1 + np.tanh(urge / 2)) / 2
            free = self._days_since_switch >= _SHORTEST_DAYS
            self._enact(self._on ^ (free & (self._rng.random(chance.shape) < chance)))
        return self._on.astype(np.float32)

    def _enact(self, on: np.ndarray) -> None:
        truth = self._truth
        if truth.nested:
            outer, inner = truth.columns(truth.nested)
            on[:, inner] &= on[:, outer]
        if truth.together:
            leader, follower = truth.columns(truth.together)
            on[:, follower] = on[:, leader]
        kept = on == self._on
        self._days_since_switch = self._days_since_switch * kept + self._step_days
        self._on = on
