"""Governments that react to the published cases, which is what confounds their policies."""

import numpy as np
from jaxtyping import Float

from model.simulators.epidemic.spec import WorldSpec
from model.simulators.epidemic.truth import Truth

_SHORTEST_DAYS = 21
_MOST_SWITCHES_A_DAY = 0.05
_ALARMING = 12e-5
"""Reported cases a day, per head, at which a typical policy is as likely on as off."""


class Governments:
    def __init__(self, spec: WorldSpec, population: np.ndarray, truth: Truth) -> None:
        rng, shape = spec.stream("governments"), (spec.regions, spec.policies)
        self._rng, self._truth, self._step_days = rng, truth, spec.step_days
        self._reactivity = spec.setting("reactivity")
        taste = rng.normal(0, 0.3, (shape[0], 1)) + rng.normal(0, 0.25, shape[1])
        self._threshold = np.log(_ALARMING * population)[:, None] + taste
        self._threshold += rng.normal(0, 0.3, shape)
        self._on = np.zeros(shape, bool)
        self._days_since_switch = np.full(shape, _SHORTEST_DAYS)

    def decide(self, cases: Float[np.ndarray, "day region"]) -> Float[np.ndarray, "region policy"]:
        """The policies in force for the next step, given the cases published so far."""
        if len(cases) >= 14:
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
