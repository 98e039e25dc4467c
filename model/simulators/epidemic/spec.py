"""What can be chosen about a world."""

from datetime import date
from typing import Literal, Self

import numpy as np
from pydantic import Field, model_validator

from model.core.grid import TimeGrid
from model.simulators.seeded import Seeded

TURNING_DAY = 26
"""Around which the measures of a first wave begin. Few have been infected by then."""
_FIRST_DATES = {"day": date(2021, 1, 3), "week": date(2021, 1, 9)}
"""Either way a world begins on Sunday 3 January."""


class WorldSpec(Seeded):
    """A setting left as `None` is drawn from the seed. Giving one leaves the others as drawn."""

    regions: int = Field(50, ge=1, le=5000)
    days: int = Field(300, ge=28, le=2000)
    policies: int = Field(6, ge=2, le=100)
    step: Literal["day", "week"] = "day"

    interaction: bool = Field(False, description="Two policies do more, or less, together.")
    fatigue: bool = Field(False, description="One policy wears off while it stays in force.")
    harmful: bool = Field(False, description="One policy raises transmission.")
    nested: bool = Field(False, description="One policy is only ever in force within another.")
    together: bool = Field(False, description="Two policies always start and end together.")

    first_wave: bool = Field(False, description="Fast growth, until all regions act within days.")
    season: bool = Field(False, description="A season turns that wave, and policies do nothing.")
    blurred: bool = Field(False, description="Each region's dates are off by about four days.")
    growing_tests: bool = Field(False, description="Testing grows everywhere, and is no column.")
    fear: bool = Field(False, description="People take care as cases rise.")
    variant: bool = Field(False, description="A faster strain arrives. Its share is a column.")
    testing: bool = Field(False, description="Tests grow unevenly. One policy only finds cases.")
    weather: bool = Field(False, description="Neighbours share shocks, and little infection.")
    misdated: bool = Field(
        False, description="Each policy acts some days before or after its date."
    )
    sticky: bool = Field(False, description="Effects fade over weeks after a policy is lifted.")
    uneven: bool = Field(False, description="Masks work only in the cold, lockdown only in towns.")
    mobility: bool = Field(False, description="Policies act through movement, which is a column.")

    mechanism: Literal["renewal", "seir"] | None = None
    delay_days: float | None = Field(None, ge=2, le=21, description="From infection to report.")
    generation_days: float | None = Field(None, ge=3, le=10)
    ascertainment: float | None = Field(None, gt=0, le=0.8, description="Share that is reported.")
    immunity_days: float | None = Field(None, ge=30, description="Mean time until it wanes.")
    mixing: float | None = Field(None, ge=0, le=0.3, description="Share of contacts made abroad.")
    reactivity: float | None = Field(None, ge=0, le=10, description="0: policies ignore cases.")
    drift: float | None = Field(None, ge=0, le=0.5, description="Of log transmission, as an sd.")
    weekday: float | None = Field(None, ge=0, le=1, description="Depth of the weekend dip, in log.")
    backlogs: float | None = Field(None, ge=0, le=0.1, description="Chance a day that one begins.")
    missing: float | None = Field(None, ge=0, le=0.5, description="Share of steps not published.")

    @model_validator(mode="after")
    def _needs_a_policy_for_every_feature(self) -> Self:
        helpful = max(1 + self.interaction, 2 * self.nested + 2 * self.together)
        if self.uneven:
            # Lockdown is the third of the policies that are not paired.
            helpful = 3 + 2 * self.nested + 2 * self.together
        if self.policies < (needed := 1 + self.harmful + self.testing + helpful):
            raise ValueError(f"These features need at least {needed} policies.")
        return self

    @model_validator(mode="after")
    def _needs_a_wave_for_a_season(self) -> Self:
        if self.season and not self.first_wave:
            raise ValueError("A season turns a first wave. Switch `first_wave` on too.")
        return self

    @property
    def grid(self) -> TimeGrid:
        return TimeGrid(self.step, _FIRST_DATES[self.step])

    @property
    def first_log_r(self) -> float:
        """Log reproduction at which a first wave doubles in three and a half to four days."""
        growth = self.stream("first wave").uniform(0.17, 0.2)
        # The Euler-Lotka equation for a gamma generation time of shape 4.
        return float(4 * np.log1p(growth * self.setting("generation_days") / 4))

    @property
    def turn(self) -> float:
        """The fall in log transmission that brings a first wave's reproduction down to 0.75."""
        return float(self.first_log_r - np.log(0.75))

    def setting(self, name: str) -> float:
        """A numeric setting, as given or as drawn."""
        given = getattr(self, name)
        return float(self.stream(name).uniform(*_RANGES[name]) if given is None else given)

    @property
    def is_seir(self) -> bool:
        if self.mechanism is None:
            return self.stream("mechanism").random() < 0.5
        return self.mechanism == "seir"


_RANGES = {
    "delay_days": (5, 14),
    "generation_days": (4.5, 7),
    "ascertainment": (0.25, 0.6),
    "immunity_days": (120, 540),
    "mixing": (0.02, 0.1),
    "reactivity": (1, 4),
    "drift": (0.05, 0.12),
    "weekday": (0.1, 0.5),
    "backlogs": (0, 0.008),
    "missing": (0, 0.03),
}

DEMO = WorldSpec(
    seed=7, regions=24, days=240, policies=5, mechanism="renewal", delay_days=8, reactivity=2
)
