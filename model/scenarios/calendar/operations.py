"""Edits as their authors write them."""

from datetime import date
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from model.core.strict import Strict
from model.scenarios.limits import MAX_EDITS, MAX_FACTOR, MAX_SHIFT_DAYS


def _no_percentage(factor: float) -> float:
    if factor >= MAX_FACTOR:
        raise ValueError(
            f"A factor must be under {MAX_FACTOR}. For {factor:g}% of the policy's level, write "
            f"{factor / 100:g}."
        )
    return factor


Names = Annotated[tuple[str, ...], Field(min_length=1)]
Days = Annotated[int, Field(ge=-MAX_SHIFT_DAYS, le=MAX_SHIFT_DAYS)]
Level = Annotated[float, Field(ge=1e-6, le=1e6)]
Factor = Annotated[float, Field(ge=0), AfterValidator(_no_percentage)]
Ratio = Annotated[float, Field(ge=0.01, le=100)]
Threshold = Annotated[float, Field(ge=-1e18, le=1e18)]
ShortestDays = Annotated[
    int, Field(ge=1, le=MAX_SHIFT_DAYS, description="Once begun, it runs at least so long.")
]
Policies = Annotated[str | Names | None, Field(description="One or several. Default: all.")]
KeepLength = Annotated[bool, Field(description="Move a span's end along with its start.")]


class _Edit(Strict):
    regions: Names | None = Field(default=None, description="Regions or groups. Default: all.")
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
    policy: Policies = None


class Add(_Edit):
    """The policy is on from `start` to `end`."""

    op: Literal["add"]
    policy: str
    level: Level | None = Field(
        default=None,
        description="A dose. Default: days already on keep theirs, and others get the median one.",
    )


class Scale(_Edit):
    """Where the policy is on from `start` to `end`, it has that share of its level."""

    op: Literal["scale"]
    policy: Policies = None
    factor: Factor = Field(description="1 changes nothing, and 0 is `remove`.")


class Shift(_Edit):
    """Each span of the policy that begins between `start` and `end` begins `days` later."""

    op: Literal["shift"]
    policy: Policies = None
    days: Days = Field(
        description="Negative: earlier. A span pushed past its end vanishes. On monthly, "
        "quarterly or yearly data, days that come to about whole steps move whole steps."
    )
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
    keep_length: KeepLength = True


class Swap(_Edit):
    """Two policies trade their first starts between `start` and `end`, whichever came first."""

    op: Literal["swap"]
    policies: tuple[str, ...] = Field(min_length=2, max_length=2)
    keep_length: KeepLength = True


class Assume(_Edit):
    """Something that the data never showed, such as a new strain or an untried policy."""

    op: Literal["assume"]
    name: str = Field(min_length=1, max_length=100)
    ratio: tuple[Ratio, Ratio] = Field(
        description="Your own 90% range: on transmission in an epidemic, else on the outcome."
    )

    @model_validator(mode="after")
    def _low_comes_first(self) -> Self:
        if self.ratio[1] < self.ratio[0]:
            raise ValueError("`ratio` is [low, high]. Swap its two numbers.")
        return self


class Follow(_Edit):
    """From `start` to `end`, the policy follows the scenario's own outcome in each region."""

    op: Literal["rule"]
    policy: str
    outcome: str
    on_above: Threshold = Field(
        description="It begins above this. A count is per 100,000 people over the last seven "
        "days, or over the last step if that is longer. A stock or a rate is in its own unit."
    )
    off_below: Threshold = Field(description="It ends below this.")
    shortest_days: ShortestDays = 1
    level: Level | None = Field(default=None, description="A dose. Default: the median one.")


Edit = Annotated[
    Remove | Add | Scale | Shift | Reorder | Swap | Assume | Follow, Field(discriminator="op")
]
Edits = Annotated[tuple[Edit, ...], Field(max_length=MAX_EDITS)]


def policies_of(edit: Edit) -> tuple[str, ...] | None:
    """The policies that an edit names. None stands for all."""
    if isinstance(edit, Assume):
        return ()
    if isinstance(edit, Reorder | Swap):
        return edit.policies
    return (edit.policy,) if isinstance(edit.policy, str) else edit.policy
