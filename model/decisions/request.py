"""Comparisons, attributions and recommendations as their authors write them."""

from datetime import date
from typing import Literal

from pydantic import Field

from model.core.strict import Strict
from model.scenarios.calendar.operations import Edit, Edits, Level, Names, ShortestDays
from model.scenarios.limits import MAX_CANDIDATES, MAX_OPTIONS
from model.scenarios.request import Cost, Question, Reporting

Goal = Literal["decrease", "increase"]


class Option(Strict):
    name: str | None = Field(default=None, max_length=200, description="Default: a letter.")
    edits: Edits = Field(default=(), description="With none, the option is to change nothing.")


class ComparisonRequest(Reporting):
    """Set a few options side by side, on one window and from the same draws."""

    options: tuple[Option, ...] = Field(min_length=1, max_length=MAX_OPTIONS)
    goal: Goal = Field(default="decrease", description="What the best option does to an outcome.")


class AttributionRequest(Question):
    """Share out what the policies in force did, against a window and regions without them."""

    policies: Names | None = Field(
        default=None, description="Default: all that were in force. Others stay as recorded."
    )
    regions: Names | None = Field(
        default=None, description="Where policies are removed and outcomes totalled. Default: all."
    )
    start: date | None = Field(default=None, description="Default: twelve weeks up to `end`.")
    end: date | None = Field(
        default=None, description="Default: twelve weeks from `start` or, without one, `as_of`."
    )


class Candidate(Cost):
    """A policy that a plan may run. A plan pays for each day that it adds in each region."""

    shortest_days: ShortestDays = 1
    earliest_start: date | None = Field(default=None, description="Default: the window's start.")
    level: Level | None = Field(default=None, description="A dose. Default: the median one.")


class RecommendationRequest(Question):
    """Search for which policies to add, where and when."""

    outcome: str | None = Field(default=None, description="Default: the model's first.")
    goal: Goal = "decrease"
    candidates: tuple[Candidate, ...] = Field(min_length=1, max_length=MAX_CANDIDATES)
    budget: float | None = Field(default=None, ge=0, description="Default: no limit.")
    exclusive: tuple[Names, ...] = Field(
        default=(),
        max_length=100,
        description="Groups of policies. A plan adds none while another of its group is on there.",
    )
    regions: Names | None = Field(default=None, description="Where a plan may act. Default: all.")
    edits: tuple[Edit, ...] = Field(
        default=(),
        max_length=50,
        description="Free edits that every plan begins with, such as lifting what is in force.",
    )
    start: date | None = Field(default=None, description="Default: the day after `as_of`.")
    end: date | None = Field(default=None, description="Default: twelve weeks from `start`.")
    plans: int = Field(default=5, ge=1, le=20, description="The most plans to rank.")
