"""The spread of infection, and the cases and deaths that it leads to."""

import numpy as np
from jaxtyping import Float

from model.simulators.epidemic.behaviour import Behaviour
from model.simulators.epidemic.conditions import (
    DRIFT_DAYS,
    FOUND_PER_TEST,
    Conditions,
    Drift,
    Regions,
)
from model.simulators.epidemic.geography import Geography
from model.simulators.epidemic.spec import WorldSpec
from model.simulators.epidemic.truth import Truth

OUTCOMES = ("cases", "deaths")
_MEMORY_DAYS = 70
_RUN_IN_DAYS = 21
_CARRIED_IN_WEATHER = 0.015
"""Of the infection that trips would otherwise carry: hardly any, though the trips are made."""
_IMPORTED = 2e-7
"""Infections a day from outside the country, per head."""


def _delay(mean: float, shape: float) -> Float[np.ndarray, " day"]:
    """Gamma weights on the remembered days, the oldest first and yesterday last."""
    days = np.arange(_MEMORY_DAYS, 0, -1.0)
    weights = days ** (shape - 1) * np.exp(-days * shape / mean)
    return np.asarray(weights / weights.sum())


class Outbreak:
    """One run, a day at a time, with every quantity per head.

    Its random numbers depend on the seed and the day alone, so that runs under different
    calendars, or of different lengths, share them.
    """

    def __init__(self, spec: WorldSpec, geography: Geography, truth: Truth) -> None:
        rng, count = spec.stream("disease"), spec.regions
        self._shocks = spec.stream("shocks")
        self.behaviour, self._conditions = Behaviour(truth, count), Conditions(spec, geography)
        self._urban = geography.urban if spec.uneven else None
        self._flows, self._population = geography.flows, geography.population
        self._abroad = self._flows.weight[0] / self._population[self._flows.destination]
        self._abroad *= _CARRIED_IN_WEATHER if spec.weather else 1
        self._seir, self._generation = spec.is_seir, spec.setting("generation_days")
        self._waning, self._drift = 1 / spec.setting("immunity_days"), spec.setting("drift")

        delay = spec.setting("delay_days")
        self._serial = _delay(self._generation, shape=4)
        self._delays = np.stack([_delay(delay, shape=5), _delay(delay + rng.uniform(9, 15), 8)])
        noticed = [spec.setting("ascertainment"), rng.uniform(0.004, 0.01)]
        self._noticed = np.minimum(1, noticed * np.exp(rng.normal(0, 0.2, (count, 2))))

        # About half of the policies hold a typical region steady, so that waves come and go.
        restraint = -sum(truth.effects.values()) - truth.interaction_effect / 2
        usual = spec.first_log_r if spec.first_wave else 0.1 + 0.45 * restraint
        self._log_r0 = usual + rng.normal(0, 0.08, count)
        self._wander = Drift(rng, count + 1, DRIFT_DAYS)

        seeded = 1e-6 * np.exp(rng.normal(0, 1, count))
        self._infections = np.tile(seeded, (_MEMORY_DAYS, 1))
        self._susceptible = np.ones(count)
        self._latent_days = 0.5 * self._generation
        self._infectious_days = self._generation - self._latent_days + 1
        self._exposed = seeded * self._latent_days
        self._infectious = seeded * (self._infectious_days - 1)
        self._day = 0 if spec.first_wave else -_RUN_IN_DAYS
        while self._day < 0:
            self.advance(np.zeros((count, len(truth.policies))))

    def advance(
        self, in_force: Float[np.ndarray, "region policy"], factor: Regions | float = 1
    ) -> Float[np.ndarray, "region outcome"]:
        """Live one day, and return the expected cases and deaths that come to light on it."""
        due = (self._delays @ self._infections).T * self._noticed * self._population[:, None]
        self.today = today = self._conditions.advance(self._day)
        self._day += 1
        if self._urban is not None:
            self.behaviour.suit(today.cold, self._urban)
        log_r = self._log_r0 + self._unexplained() + self.behaviour.advance(in_force)
        due[:, 0] *= np.exp(FOUND_PER_TEST * today.testing + self.behaviour.finding)
        self.behaviour.hear(due[:, 0] / self._population)
        force = (
            factor * np.exp(log_r + today.transmission) * self._mixed(self._shedding()) + _IMPORTED
        )
        infected = self._susceptible * -np.expm1(-force)
        self._susceptible += self._waning * (1 - self._susceptible) - infected
        self._exposed += infected
        self._infections = np.concatenate([self._infections[1:], infected[None]])
        return np.asarray(due)

    def _unexplained(self) -> np.ndarray:
        """Smooth national and regional drift in log transmission, and the day's own luck."""
        count = len(self._population)
        shock = self._shocks.standard_normal(2 * count + 1)
        smooth = self._wander.advance(shock[: count + 1])
        return np.asarray(
            self._drift * (smooth[0] + smooth[1:]) / np.sqrt(2) + 0.05 * shock[-count:]
        )

    def _shedding(self) -> np.ndarray:
        """The infections that today's infectious people would cause at a reproduction of one."""
        if not self._seir:
            return np.asarray(self._serial @ self._infections)
        onsets = self._exposed / self._latent_days
        recovering = (self._infectious + onsets) / self._infectious_days
        self._exposed -= onsets
        self._infectious += onsets - recovering
        return np.asarray(recovering)

    def _mixed(self, shedding: np.ndarray) -> np.ndarray:
        origin, destination = self._flows.origin, self._flows.destination
        gap = self._abroad * (shedding[origin] - shedding[destination])
        return np.asarray(shedding + np.bincount(destination, gap, len(shedding)))
