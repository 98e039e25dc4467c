"""Evidence on a policy that moves an outcome's level, in the forms that analysts know."""

from pydantic import BaseModel, Field


class EventStep(BaseModel):
    """The adopting regions' gap from the others, less that gap in the step before adoption."""

    step: int = Field(description="Since adoption. The first step in force is 0.")
    regions: int = Field(description="The adopters that the data follow to this step.")
    gap: float
    lower: float
    upper: float = Field(description="With `lower`, a 90% interval from other regions' gaps.")
    model: float = Field(description="The model's effect in those regions: 0 before adoption.")


class PlaceboRegion(BaseModel):
    """A region that never had the policy, given the dates of one that did."""

    region: str
    effect: float = Field(description="The mean effect that it then seems to have.")
    z: float = Field(description="The same in standard errors.")


class Study(BaseModel):
    """One policy and outcome. Gaps and placebo effects are in the outcome's unit or, where
    `relative` is true, shares of it: -0.1 is 10% less."""

    policy: str
    outcome: str
    relative: bool
    estimate: float = Field(
        description="The mean effect where it was in force, in the outcome's unit."
    )
    lower: float
    upper: float = Field(description="With `lower`, its 90% interval.")
    difference_in_differences: float | None = Field(
        description="The same by least squares with region and date effects, as a cross-check. "
        "Null where no region can be compared with another."
    )
    event_study: list[EventStep]
    placebo_regions: list[PlaceboRegion]
    z: float = Field(description="The adopters' effect, measured as the placebo regions' are.")
    p_value: float | None = Field(
        description="The share of regions, the adopters counted as one, whose `z` is as far from 0."
    )
    sentences: list[str] = Field(description="What it shows, in words to show as they are.")
