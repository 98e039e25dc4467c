"""What people do about the policies in force, and about the cases that they hear of."""

import numpy as np
from jaxtyping import Float

from model.simulators.epidemic.conditions import Regions
from model.simulators.epidemic.truth import LOCKDOWN, MASKS, Truth

ALARMING = 12e-5
"""Reported cases a day, per head, at which a typical policy is as likely on as off."""
_LEFT_AFTER_FATIGUE = 0.3
"""Enough is left that the policy still matters."""
_NEWS_DAYS = 7
"""People judge the danger by about a week of reports."""
_LEAVE_MOVEMENT_ALONE = (MASKS, "contact_tracing", "mass_testing")


class Behaviour:
    """How people follow the policies in force, day by day."""

    def __init__(self, truth: Truth, regions: int) -> None:
        self._truth, names = truth, np.array(truth.policies)
        self._effects = np.array(list(truth.effects.values()))
        self._uptake = 1 - np.exp(-1 / np.array(list(truth.uptake_days.values())))
        self._fading = self._uptake if truth.sticky_days is None else 1 / truth.sticky_days
        self._tiring, self._finding = names == truth.fatigue, names == truth.finder
        self._moving = ~np.isin(names, _LEAVE_MOVEMENT_ALONE)
        self._following = np.zeros((regions, len(self._effects)))
        self._days_on = np.zeros_like(self._following)
        self._strength = np.ones_like(self._following)
        self._news = np.zeros(regions)

    def suit(self, cold: Regions, urban: Regions) -> None:
        """From now on masks work as far as it is cold, and lockdown as far as a region is urban."""
        self._strength[:, self._truth.columns((MASKS, LOCKDOWN))] = np.stack([cold, urban], axis=1)

    def hear(self, cases_per_head: Regions) -> None:
        self._news += (cases_per_head - self._news) / _NEWS_DAYS

    def advance(self, in_force: Float[np.ndarray, "region policy"]) -> Regions:
        """Today's change in log transmission."""
        truth = self._truth
        self._days_on = np.where((in_force > 0) & self._tiring, self._days_on + 1, 0)
        worn = (1 - _LEFT_AFTER_FATIGUE) * -np.expm1(-self._days_on / truth.fatigue_days)
        pace = np.where(in_force > 0, self._uptake, self._fading)
        self._following += pace * (in_force * (1 - worn) - self._following)
        change = (self._following * self._strength) @ self._effects
        if truth.interaction:
            both = self._following[:, truth.columns(truth.interaction)].prod(axis=1)
            change += truth.interaction_effect * both
        return np.asarray(change - self._caution)

    @property
    def _caution(self) -> Regions:
        return self._truth.fear * np.log1p(self._news / ALARMING)

    @property
    def movement(self) -> Regions:
        """The part of today's change that comes from moving about less."""
        ordered = (self._following * self._strength) @ (self._effects * self._moving)
        return np.asarray(ordered - self._caution)

    @property
    def finding(self) -> Regions:
        """Today's change in the log share of infections that is found."""
        return np.asarray(self._truth.finder_effect * (self._following @ self._finding))
