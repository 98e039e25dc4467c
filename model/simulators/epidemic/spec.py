"""What can be chosen about a world."""

from typing import Literal, Self

from pydantic import Field, model_validator

from model.simulators.seeded import Seeded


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
        if self.policies < (needed := 1 + self.harmful + helpful):
            raise ValueError(f"These features need at least {needed} policies.")
        return self

    @property
    def step_days(self) -> int:
        return 7 if self.step == "week" else 1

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
