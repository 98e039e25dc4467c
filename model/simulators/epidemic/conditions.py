"""What happens to a world whatever its policies: seasons, weather, a variant and testing."""

from dataclasses import dataclass

import numpy as np
from jaxtyping import Float
from scipy.special import expit

from model.simulators.epidemic.geography import Geography
from model.simulators.epidemic.spec import TURNING_DAY, WorldSpec

Regions = Float[np.ndarray, " region"]

DRIFT_DAYS = 20
"""Unexplained changes in transmission last for weeks."""
_SPELL_DAYS = 4
"""A spell of weather lasts about a week."""
_SEASON_DAYS = 3
"""The season turns over about two weeks, as the measures arrive, so each can pass for the other."""
_TAKEOVER_DAYS = 7
"""The variant's odds double in five days, between the pace of Alpha and of Omicron."""
_TESTING_DAYS = 8
"""A region's testing takes about a month to grow."""
_WEATHER_SD = 0.2
_WEATHER_DEGREES = 4
"""Weather is as strong as a typical policy, and is shared by a region and its neighbours."""
_MOVEMENT_SD = 0.08
"""People also move more or less for reasons of their own, by about as much as a weak policy."""
_COLD = 10
"""Degrees Celsius: the country's mean, so that it is colder than this half of the time."""
FOUND_PER_TEST = 0.6
"""Cases rise less than tests do, as the likeliest people are tested first."""


class Drift:
    """Smooth series that wander about zero, with a standard deviation of one."""

    def __init__(self, rng: np.random.Generator, count: int, days: float) -> None:
        self._days = days
        self._state = rng.normal(0, 1, (2, count)) * [[np.sqrt(2)], [1]]

    def advance(self, shock: np.ndarray) -> np.ndarray:
        rough, smooth = self._state
        rough += 2 * shock / np.sqrt(self._days) - rough / self._days
        smooth += (rough - smooth) / self._days
        return np.asarray(smooth)


@dataclass(frozen=True, eq=False)
class Today:
    transmission: Regions
    """The change in log transmission from all of the conditions."""
    movement: Regions
    """The part of that which shows in mobility."""
    testing: Regions
    """Log tests a head, which rise to about zero."""
    variant_share: Regions
    temperature: Regions

    @property
    def cold(self) -> Regions:
        return np.asarray(expit((_COLD - self.temperature) / 2))


class Conditions:
    def __init__(self, spec: WorldSpec, geography: Geography) -> None:
        rng, count = spec.stream("conditions"), spec.regions
        self._spec, self._rng = spec, rng
        self._season = spec.season * spec.turn
        self._advantage = spec.variant * rng.uniform(0.4, 0.55)
        self._arrival = spec.days * rng.uniform(0.3, 0.7, count)
        self._tests_day = spec.days * rng.uniform(0.1, 0.8, count)
        self._tests_growth = spec.testing * rng.uniform(0.3, 2.5, count)
        self._climate = _COLD + (geography.lat.mean() - geography.lat) + rng.normal(0, 2, count)
        self._coldest_day = spec.days * rng.uniform(-0.1, 0.1)
        self._spells = Drift(rng, count, _SPELL_DAYS)
        self._habits = Drift(rng, count, DRIFT_DAYS)
        self._nearness = _nearness(geography) if spec.weather else None

    def advance(self, day: int) -> Today:
        spec, shocks = self._spec, self._rng.standard_normal((2, self._spec.regions))
        spell = self._spells.advance(shocks[0])
        movement = spec.mobility * _MOVEMENT_SD * self._habits.advance(shocks[1])
        share = expit((day - self._arrival) / _TAKEOVER_DAYS)
        transmission = movement + np.log1p(np.expm1(self._advantage) * share)
        transmission -= self._season * expit((day - TURNING_DAY) / _SEASON_DAYS)
        if self._nearness is not None:
            transmission += _WEATHER_SD * (self._nearness @ spell)
        testing = -self._tests_growth * expit((self._tests_day - day) / _TESTING_DAYS)
        # Tests grow sevenfold around the turn of the wave, and so cases threefold.
        testing -= spec.growing_tests * 2 * expit((TURNING_DAY - day) / _TESTING_DAYS)
        winter = np.cos(2 * np.pi * (day - self._coldest_day) / 365)
        temperature = self._climate - 10 * winter + 2 * spell
        return Today(transmission, movement, testing, share, temperature)


def _nearness(geography: Geography) -> Float[np.ndarray, "region region"]:
    """Weights that average a series over nearby regions, and keep its variance."""
    north, east = (axis[:, None] - axis for axis in (geography.lat, geography.lon))
    weights = np.exp(-(north**2 + east**2) / _WEATHER_DEGREES**2)
    return np.asarray(weights / np.linalg.norm(weights, axis=1, keepdims=True))
