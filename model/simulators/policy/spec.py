"""What can be chosen about a panel of laws."""

from typing import Literal

from pydantic import Field

from model.core.grid import Step
from model.simulators.seeded import Seeded

Shape = Literal["step", "ramp", "fading"]


class PolicySpec(Seeded):
    """A setting left as `None` is drawn from the seed."""

    regions: int = Field(40, ge=1, le=5000)
    steps: int = Field(30, ge=10, le=3000)
    step: Step = "year"
    policies: int = Field(2, ge=1, le=12, description="Of three or more, the last does nothing.")
    outcome: Literal["smoking_rate", "wage_growth_rate", "overdoses"] = Field(
        "smoking_rate",
        description="Laws multiply the first, which is positive, and the last, which is a small "
        "count with many zeros. They add to the second, which can be negative.",
    )

    treated: int | None = Field(None, ge=1, description="Regions that adopt each law; else 40%.")
    shape: Shape | None = Field(
        None, description="How an effect goes with the time since it began."
    )
    staggered: bool = Field(True, description="Regions adopt a law on dates of their own.")
    selection: float = Field(1, ge=0, le=5, description="0: adoption ignores level and trend.")
    variation: float = Field(0.25, ge=0, le=2, description="Of an effect by region, as its share.")
    repeals: bool = Field(False, description="Half of the adopters later repeal a law.")
    doses: bool = Field(False, description="Laws come at levels, and are later raised.")
    spillover: float = Field(0, ge=-1, le=1, description="Share of neighbours' effects felt.")
    covariate: bool = Field(False, description="A column `income` moves the outcome too.")
    missing: float = Field(0, ge=0, le=0.5, description="Share of values not published.")


DEMO = PolicySpec(seed=3, regions=30, steps=30, policies=3)
