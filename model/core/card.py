"""The model card: what was fitted, how well it predicts, and what the data can tell."""

from collections.abc import Iterable
from datetime import date
from typing import Literal

from pydantic import BaseModel, Field

from model.core.grid import Step
from model.core.options import Direction, TrainingOptions
from model.core.outcome import Outcome
from model.core.study import Study

Dynamics = Literal["contagion", "persistence"]
Grade = Literal["good", "weak", "none"]
GRADES: tuple[Grade, ...] = ("none", "weak", "good")


def lowest(grades: Iterable[Grade]) -> Grade:
    return min(grades, key=GRADES.index)


class Interval(BaseModel):
    """A median and its 90% interval."""

    median: float
    lower: float
    upper: float


class Scores(BaseModel):
    mae: float
    rmse: float
    wis: float = Field(description="Weighted interval score.")
    coverage: float = Field(description="Share of observations inside the 90% interval.")
    naive_mae: float = Field(description="Of repeating the last period.")
    naive_rmse: float


class HorizonScores(Scores):
    days_ahead: int


class RegionScores(Scores):
    region: str


class Backtest(BaseModel):
    """Forecasts of one outcome's totals over `period_days`, on days that the fit had not seen."""

    outcome: str
    origins: list[date]
    period_days: int
    overall: Scores
    by_horizon: list[HorizonScores]
    by_region: list[RegionScores]


class Placebo(BaseModel):
    """Refits of one policy's effect with dates that cannot have caused anything."""

    policy: str
    estimate: float = Field(description="The real effect, in standard errors.")
    lead: float = Field(description="The effect of the policy moved earlier, in standard errors.")
    lead_limit: float = Field(description="The size of lead beyond which the check fails.")
    shuffled: list[float] = Field(description="Effects with calendars shuffled between regions.")
    passed: bool


class PolicyCard(BaseModel):
    policy: str
    switches: int
    regions: int = Field(description="Regions in which it switched.")
    separability: float = Field(description="Share of its variation that no other policy shares.")
    entangled_with: list[str]
    longest_on_days: int
    longest_off_days: int
    direction: Direction | None = Field(description="Declared by the operator.")
    effect: dict[str, Interval] = Field(
        description="By outcome: the relative change in the fourth week after switching it on."
    )
    grade: Grade
    joint_grade: Grade = Field(description="When edited together with all of `entangled_with`.")
    reasons: list[str]


class EffectShift(BaseModel):
    policy: str
    before: Interval
    after: Interval


class Comparison(BaseModel):
    """A new version against the champion, on days held out from the new version's fit."""

    start: date
    end: date
    challenger_wis: float | None
    champion_wis: float | None
    champion_saw_days: int = Field(description="How many of those days the champion was fitted on.")
    no_worse: bool
    reason: str
    effects: list[EffectShift]


class Loss(BaseModel):
    stage: str
    loss: float
    validation_loss: float | None


class Evaluation(BaseModel):
    backtests: list[Backtest]
    placebos: list[Placebo]
    studies: list[Study] = Field([], description="Under persistence: by policy, then outcome.")


class Card(BaseModel):
    options: TrainingOptions
    outcomes: list[str] = Field(description="The first is the primary outcome.")
    outcome_types: list[Outcome] = Field(
        [], description="How each outcome is totalled and scaled. Without an entry it is a count."
    )
    dynamics: Dynamics = Field(
        "contagion",
        description="`contagion`: policies change how fast the outcome grows, as in an epidemic. "
        "`persistence`: they move its level.",
    )
    first: date
    until: date
    step: Step
    regions: int
    history_steps: int = Field(description="Leading steps of a dataset that cannot be edited.")
    lag_days: dict[str, float] = Field(description="By outcome: mean delay of a policy's effect.")
    policies: list[PolicyCard]
    evaluation: Evaluation
    comparison: Comparison | None
    losses: list[Loss]
    warm_start: bool
    device: str
    seconds: float

    def outcome(self, name: str) -> Outcome:
        return next((one for one in self.outcome_types if one.name == name), Outcome(name=name))
