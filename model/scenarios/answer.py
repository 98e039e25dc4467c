"""The shape of an answer. Every interval is 90%, and comes from totals of paired draws."""

import datetime
from typing import Literal

from pydantic import BaseModel, Field

from model.core.card import Grade, Interval
from model.core.grid import Step
from model.scenarios.numbers.summary import Summary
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


class RegionTotals(BaseModel):
    """One outcome, totalled over the window. Every list has an item a region."""

    region: list[str]
    population: list[float | None]
    edited: list[bool] = Field(description="Whether its calendar changed by the window's end.")
    unanswerable: list[bool] = Field(description="Whether it had reported nothing yet.")
    baseline: Band
    scenario: Band
    effect: Band
    relative_effect: PartialBand


class Curves(BaseModel):
    baseline: Band
    scenario: Band
    effect: Band
    cumulative_effect: Band = Field(
        description="From the window's start to this date: a count's sum, or else the mean."
    )


class Series(Curves):
    """One outcome, totalled over the regions of `over`. Every list has an item a date."""

    date: list[datetime.date]
    observed: list[float | None] = Field(
        description="The total of what was reported. Null with no report, and after `as_of`."
    )
    missing: list[int] = Field(description="Regions whose missing value the totals estimate.")
    edited_regions: Curves | None = Field(
        None,
        description="Over the edited regions alone, where only some are and it is no epidemic.",
    )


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
    grade: Grade = Field(description="For the primary outcome.")
    grades: dict[str, Grade] = Field({}, description="By outcome.")
    reasons: list[str]


NoteKind = Literal[
    "forecast",
    "missing",
    "unanswerable",
    "direction",
    "window",
    "unknown_policies",
    "quick",
    "retrain",
    "assumed",
]
CautionKind = (
    NoteKind
    | Literal["evidence", "unchanged", "clipped", "after_window", "readings", "sign", "cost"]
)


class Note(BaseModel):
    """Something that the numbers rest on."""

    kind: NoteKind
    text: str


class Caution(BaseModel):
    """What a reader who stops at the answer must still be told."""

    kind: CautionKind
    text: str
    outcome: str | None = Field(description="Null if it bears on all.")


class Wording(BaseModel):
    """The question in words."""

    edits: list[str] = Field(description="One for each edit of the request.")
    against: list[str] | None
    over: str
    period: str
    text: str = Field(description="All of the edits in one line.")


class InForce(BaseModel):
    """What a rule came to, in those of its regions that the answer covers."""

    edit: int
    policy: str
    days: Interval = Field(description="In force within the window, as a mean over regions.")
    share: list[float] = Field(description="By date: of regions and draws that have it in force.")
    sentence: str


class Run(BaseModel):
    """Whole steps on which a policy is in force in some regions."""

    policy: str
    regions: list[str]
    start: datetime.date = Field(description="The first day of the first step.")
    end: datetime.date | None
    level: float


class Calendars(BaseModel):
    """As the model sees them. Days that a rule decides are as the other edits left them."""

    baseline: list[Run]
    scenario: list[Run]


class Preview(BaseModel):
    """What a scenario comes to, before any solve."""

    step: Step
    as_of: datetime.date
    start: datetime.date
    end: datetime.date
    question: Wording
    changes: list[Change]
    cautions: list[Caution]
    calendar: Calendars


class Answer(BaseModel):
    format: int = Field(description="The version of this shape.")
    id: str
    model: str = Field(description="The exact version.")
    dataset: str | None = Field(description="The exact version.")
    system: str | None
    step: Step
    as_of: datetime.date
    start: datetime.date
    end: datetime.date
    over: list[str] | None = Field(None, description="The regions covered. Null: all.")
    question: Wording
    summary: dict[str, Summary] = Field(description="By outcome.")
    cautions: list[Caution] = Field(description="To show right under the answer, in this order.")
    rules: list[InForce] = []
    cost: Interval | None = Field(None, description="Beyond the baseline's, given `costs`.")
    evidence: list[Evidence] = Field(description="For each edited policy.")
    notes: list[Note]
    assumptions: list[str] = Field(description="What every answer takes for granted.")
    changes: list[Change]
    regions: dict[str, RegionTotals] = Field(description="By outcome.")
    series: dict[str, Series] = Field(description="By outcome.")
    request: Scenario = Field(description="The scenario, with its versions pinned.")
