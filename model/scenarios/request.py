"""A scenario as its author writes it."""

from datetime import date
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from model.core.strict import Strict
from model.scenarios.calendar.operations import Days, Edits, Factor, Names, Threshold

Price = Annotated[float, Field(ge=0, le=1e15)]


class Question(Strict):
    """What every question names: the model, and the data that it may use."""

    model: str = Field(description="`name` for the champion, or `name@N`.")
    dataset: str | None = Field(
        default=None,
        description="A newer version of the model's dataset. Default: the one it was trained on.",
    )
    system: str | None = Field(default=None, description="In a cohort, the one to ask about.")
    as_of: date | None = Field(
        default=None,
        description="The last day whose data and calendar are used. Default: the last observed.",
    )


class Cost(Strict):
    """What a policy costs while it is on. The two prices add up."""

    policy: str
    cost_per_day: Price | None = Field(
        default=None, description="In one region. Default: 1, or 0 with `cost_per_person_day`."
    )
    cost_per_person_day: Price | None = Field(default=None, description="For each person there.")


class Reporting(Question):
    """Which days and regions an answer covers, and what else it measures there."""

    start: date | None = Field(
        default=None,
        description="Default: the first changed day or, with no change, the day after `as_of`.",
    )
    end: date | None = Field(
        default=None,
        description="Inclusive. Default: twelve weeks on, or past the last dated edit and its lag.",
    )
    over: Names | None = Field(
        default=None, description="The regions or groups that totals cover. Default: all."
    )
    thresholds: dict[str, Threshold] | None = Field(
        default=None, description="By outcome: a level, over those regions, to count days above."
    )
    generation_days: float | None = Field(
        default=None, gt=0, le=60, description="An epidemic's generation time, which gives R."
    )
    costs: Annotated[tuple[Cost, ...], Field(min_length=1)] | None = Field(
        default=None, description="Prices of policies, which give the cost per case avoided."
    )


class Scenario(Reporting):
    """Edits to the recorded calendar, and the window over which to report their effect."""

    edits: Edits = Field(default=(), description="Applied in order.")
    against: Edits | None = Field(
        default=None, description="Edits that make the baseline. Default: it is the record."
    )


class DayRange(Strict):
    start: Days
    end: Days = Field(description="Inclusive.")
    step: int = Field(default=1, ge=1)

    @model_validator(mode="after")
    def _start_comes_first(self) -> Self:
        if self.end < self.start:
            raise ValueError(f"`end` {self.end} is below `start` {self.start}. Swap them.")
        return self


Thresholds = Annotated[tuple[Threshold, ...], Field(min_length=1)]


class Sweep(Strict):
    """Variations of one edit of a base scenario. Several axes give their product."""

    days: DayRange | Annotated[tuple[Days, ...], Field(min_length=1)] | None = Field(
        default=None, description="Values for a shift's `days`: a range or a list."
    )
    policies: Literal["each"] | Names | None = Field(
        default=None, description="Values for the edit's `policy`."
    )
    regions: Literal["each"] | Names | None = Field(
        default=None, description="The edit applies to one of these regions or groups at a time."
    )
    factor: Annotated[tuple[Factor, ...], Field(min_length=1)] | None = Field(
        default=None, description="Values for a scale's `factor`."
    )
    on_above: Thresholds | None = Field(default=None, description="Values for a rule's.")
    off_below: Thresholds | None = Field(default=None, description="Values for a rule's.")
    edit: int | None = Field(
        default=None,
        ge=0,
        description="The index of the edit to vary. Default: the last that has the swept fields.",
    )

    @model_validator(mode="after")
    def _has_an_axis(self) -> Self:
        if not self.model_dump(exclude={"edit"}, exclude_none=True):
            raise ValueError(
                "A sweep needs `days`, `policies`, `regions`, `factor`, `on_above` or `off_below`."
            )
        return self
