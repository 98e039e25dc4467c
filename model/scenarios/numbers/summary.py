"""The shape of one outcome's summary. Every interval is 90%, and comes from paired draws."""

import datetime

from pydantic import BaseModel, Field

from model.core.card import Grade, Interval
from model.core.outcome import Kind


class Figure(BaseModel):
    """A number, rounded and ready to show."""

    label: str
    value: str
    range: str | None = Field(description="Its 90% interval, unless both ends round alike.")


class Affected(BaseModel):
    region: str
    name: str
    edited: bool
    effect: Figure
    relative_effect: Figure | None


class Shown(BaseModel):
    """One outcome in words."""

    sentence: str = Field(description="The effect in plain words.")
    unit: str = Field(description="What the totals are, such as `Total cases`.")
    figures: dict[str, Figure] = Field(description="Those that apply, in the order to show them.")
    most_affected: list[Affected]


class PerPeople(Shown):
    population: float = Field(description="Of the regions that the answer covers.")


class Means(BaseModel):
    """Means of parts add up to these, which medians need not."""

    baseline: float
    scenario: float
    effect: float


class Sides(BaseModel):
    baseline: Interval
    scenario: Interval
    effect: Interval = Field(description="Scenario minus baseline.")


class Dates(BaseModel):
    median: datetime.date
    lower: datetime.date
    upper: datetime.date


class Peak(Sides):
    """The highest step in the window. Daily data is first averaged over seven days."""

    baseline_date: Dates
    scenario_date: Dates


class DaysAbove(Sides):
    """Days on which the outcome, averaged as for `peak`, is above the threshold."""

    threshold: float
    probability_baseline: float = Field(description="That the baseline passes it at all.")
    probability_scenario: float


class Growth(Sides):
    """Over up to four weeks, from when the edits have had time to show."""

    start: datetime.date
    end: datetime.date


class Readings(BaseModel):
    """The effect in two readings of the data, where they differ much."""

    timing: Interval = Field(description="From regions that acted at different times alone.")
    credited: Interval = Field(
        description="If the policies also caused the change that all regions shared."
    )


class CostPerAvoided(BaseModel):
    median: float
    lower: float
    upper: float | None = Field(description="Null if there is a 5% chance that none is avoided.")


class Summary(Shown, Sides):
    """One outcome, totalled as its kind is over the window and the regions of `over`."""

    kind: Kind
    grade: Grade | None = Field(description="The lowest among the changed policies.")
    relative_effect: Interval | None = Field(
        description="Effect over baseline: 0.1 is 10% more. Null unless the baseline is positive."
    )
    edited_regions: Interval = Field(description="The part of the effect in the edited regions.")
    spillover: Interval = Field(description="The part in all other regions.")
    probability_of_decrease: float
    per_100k: PerPeople | None = Field(description="Null for a rate, or without populations.")
    means: Means | None = None
    average_effect: Interval | None = Field(
        None,
        description="The plain mean of the effect over the edited regions' steps, each from its "
        "own first changed step.",
    )
    relative_in_edited: Interval | None = Field(
        None, description="The edited regions' effect over their own baseline."
    )
    peak: Peak | None = None
    days_above: DaysAbove | None = None
    growth: Growth | None = Field(None, description="The exponential growth rate, per day.")
    reproduction: Growth | None = Field(None, description="R, given `generation_days`.")
    readings: Readings | None = None
    cost_per_avoided: CostPerAvoided | None = Field(
        None, description="Null without `costs`, or if the money most likely avoids nothing."
    )
