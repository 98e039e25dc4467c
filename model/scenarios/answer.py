"""The shape of an answer. Every interval is 90%, and comes from totals of paired draws."""

import datetime
from typing import Literal

from pydantic import BaseModel, Field

from model.core.card import Grade, Interval
from model.core.grid import Step
from model.scenarios.request import Scenario


class Band(BaseModel):
    """Intervals as parallel lists."""

    median: list[float]
    lower: list[float]
    upper: list[float]


class PartialBand(BaseModel):
    """Intervals as parallel lists, null where the baseline is not positive."""

    median: list[float | None]
    lower: list[float | None]
    upper: list[float | None]


class Summary(BaseModel):
    """One outcome, totalled over the window and all regions."""

    sentence: str = Field(description="The effect in plain words.")
    baseline: Interval
    scenario: Interval
    effect: Interval = Field(description="Scenario minus baseline.")
    relative_effect: Interval | None = Field(
        description="Effect over baseline: 0.1 is 10% more. Null unless the baseline is positive."
    )
    edited_regions: Interval = Field(description="The effect where the calendar changed.")
    spillover: Interval = Field(description="The effect in all other regions.")
    probability_of_decrease: float


class RegionTotals(BaseModel):
    """One outcome, totalled over the window. Every list has an item a region."""

    region: list[str]
    population: list[float | None]
    edited: list[bool] = Field(description="Whether its calendar changed by the window's end.")
    unanswerable: list[bool] = Field(description="Whether it had reported no cases yet.")
    baseline: Band
    scenario: Band
    effect: Band
    relative_effect: PartialBand


class Series(BaseModel):
    """One outcome, totalled over all regions. Every list has an item a date."""

    date: list[datetime.date]
    observed: list[float | None] = Field(
        description="The sum of what was reported. Null with no report, and after `as_of`."
    )
    missing: list[int] = Field(description="Regions whose missing value the totals estimate.")
    baseline: Band
    scenario: Band
    effect: Band
    cumulative_effect: Band = Field(description="From the window's start to this date.")


ChangeKind = Literal["on", "off", "level", "clipped", "after_window", "none"]


class Change(BaseModel):
    """A run of days that the edits changed in some regions, or a place where they did not."""

    kind: ChangeKind = Field(
        description="`on`, `off` and `level` took effect. `clipped` fell in the history that the "
        "model needs, `after_window` begins after the window, and `none` changed nothing."
    )
    policy: str | None
    regions: list[str]
    start: datetime.date | None
    end: datetime.date | None = Field(description="Null when the change has no end.")
    level: float | None = Field(description="The policy's level in the scenario; 0 is off.")
    edit: int | None = Field(description="For `none`: the index of the edit, if one is the cause.")
    description: str


class Evidence(BaseModel):
    policy: str
    grade: Grade
    reasons: list[str]


NoteKind = Literal[
    "forecast", "missing", "unanswerable", "direction", "window", "unknown_policies", "quick"
]


class Note(BaseModel):
    """Something that the numbers rest on."""

    kind: NoteKind
    text: str


class Answer(BaseModel):
    id: str
    model: str = Field(description="The exact version.")
    dataset: str | None = Field(description="The exact version.")
    system: str | None
    step: Step
    as_of: datetime.date
    start: datetime.date
    end: datetime.date
    summary: dict[str, Summary] = Field(description="By outcome.")
    evidence: list[Evidence] = Field(description="For each edited policy.")
    notes: list[Note]
    changes: list[Change]
    regions: dict[str, RegionTotals] = Field(description="By outcome.")
    series: dict[str, Series] = Field(description="By outcome.")
    request: Scenario = Field(description="The scenario, with its versions pinned.")
