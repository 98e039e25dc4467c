"""A scenario as its author writes it."""

from datetime import date
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from model.core.strict import Strict
from model.scenarios.limits import MAX_EDITS, MAX_SHIFT_DAYS

Names = Annotated[tuple[str, ...], Field(min_length=1)]
Days = Annotated[int, Field(ge=-MAX_SHIFT_DAYS, le=MAX_SHIFT_DAYS)]
Level = Annotated[float, Field(ge=1e-6, le=1e6)]
KeepLength = Annotated[bool, Field(description="Move a span's end along with its start.")]


class _Edit(Strict):
    regions: Names | None = Field(default=None, description="Default: all.")
    start: date | None = Field(default=None, description="Default: unbounded.")
    end: date | None = Field(default=None, description="Inclusive. Default: unbounded.")

    @model_validator(mode="after")
    def _start_comes_first(self) -> Self:
        if self.start and self.end and self.end < self.start:
            raise ValueError(
                f"`end` {self.end} is before `start` {self.start}. Use {self.start} or later."
            )
        return self


class Remove(_Edit):
    """The policy is off from `start` to `end`."""

    op: Literal["remove"]
    policy: str | None = Field(default=None, description="Default: every policy.")


class Add(_Edit):
    """The policy is on from `start` to `end`."""

    op: Literal["add"]
    policy: str
    level: Level | None = Field(
        default=None,
        description="A dose. Default: days already on keep theirs, and others get the median one.",
    )


class Shift(_Edit):
    """Each span of the policy that begins between `start` and `end` begins `days` later."""

    op: Literal["shift"]
    policy: str
    days: Days = Field(description="Negative: earlier. A span pushed past its end vanishes.")
    keep_length: KeepLength = False


class Reorder(_Edit):
    """The policies' first starts between `start` and `end` are dealt out in the listed order."""

    op: Literal["reorder"]
    policies: tuple[str, ...] = Field(min_length=2)
    gap_days: int | None = Field(
        default=None,
        ge=0,
        le=MAX_SHIFT_DAYS,
        description="Space the starts by so many days from the earliest instead. 0: together.",
    )
    keep_length: KeepLength = False


Edit = Annotated[Remove | Add | Shift | Reorder, Field(discriminator="op")]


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


class Scenario(Question):
    """Edits to the recorded calendar, and the window over which to report their effect."""

    edits: tuple[Edit, ...] = Field(
        default=(), max_length=MAX_EDITS, description="Applied in order."
    )
    start: date | None = Field(
        default=None,
        description="Default: the first changed day or, with no change, the day after `as_of`.",
    )
    end: date | None = Field(default=None, description="Inclusive. Default: twelve weeks on.")


class DayRange(Strict):
    start: Days
    end: Days = Field(description="Inclusive.")
    step: int = Field(default=1, ge=1)

    @model_validator(mode="after")
    def _start_comes_first(self) -> Self:
        if self.end < self.start:
            raise ValueError(f"`end` {self.end} is below `start` {self.start}. Swap them.")
        return self


class Sweep(Strict):
    """Variations of one edit of a base scenario. Several axes give their product."""

    days: DayRange | Annotated[tuple[Days, ...], Field(min_length=1)] | None = Field(
        default=None, description="Values for a shift's `days`: a range or a list."
    )
    policies: Literal["each"] | Names | None = Field(
        default=None, description="Values for the edit's `policy`."
    )
    regions: Literal["each"] | Names | None = Field(
        default=None, description="The edit applies to one of these regions at a time."
    )
    edit: int | None = Field(
        default=None,
        ge=0,
        description="The index of the edit to vary. Default: the last that has the swept fields.",
    )

    @model_validator(mode="after")
    def _has_an_axis(self) -> Self:
        if self.days is None and self.policies is None and self.regions is None:
            raise ValueError("A sweep needs `days`, `policies` or `regions`.")
        return self
