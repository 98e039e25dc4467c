"""The model card: what was fitted, how well it predicts, and what the data can tell."""

from collections.abc import Iterable
from datetime import date
from typing import Literal

import numpy as np
from pydantic import BaseModel, Field, computed_field

from model.core.grid import Step
from model.core.options import Direction, Dynamics, TrainingOptions
from model.core.outcome import Outcome
from model.core.study import Study
from model.core.words import spaced

RELEASE = "0.3"

Grade = Literal["good", "weak", "none"]
GRADES: tuple[Grade, ...] = ("none", "weak", "good")
NEGLIGIBLE = 0.07
"""A relative effect that is small whatever its sign. After four weeks it is about 1% of R."""


def lowest(grades: Iterable[Grade]) -> Grade:
    return min(grades, key=GRADES.index)


class Interval(BaseModel):
    """A median and its 90% interval."""

    median: float
    lower: float
    upper: float

    @classmethod
    def of(cls, draws: np.ndarray) -> "Interval":
        median, lower, upper = np.quantile(draws, [0.5, 0.05, 0.95]).tolist()
        return cls(median=median, lower=lower, upper=upper)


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
    passed: bool | None = Field(description="Null where there are too few regions to check.")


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
        description="By outcome: the relative change after switching it on. Under contagion that "
        "is in the fourth week, and under persistence over a default window. Where "
        "`effect_in_unit` has the outcome, go by that."
    )
    effect_in_unit: dict[str, Interval] = Field(
        {},
        description="For each outcome that policies add to, of which a percentage misleads: the "
        "same change in the outcome's own unit, as a mean over regions and steps.",
    )
    cut_in_r: Interval | None = Field(
        None, description="In an epidemic: the share by which it lowers the reproduction number."
    )
    own_evidence: float | None = Field(
        None, description="The share of its estimate that its own record gives, not other policies."
    )
    grade: Grade = Field(description="For the primary outcome.")
    grades: dict[str, Grade] = Field({}, description="By outcome.")
    joint_grade: Grade = Field(description="When edited together with all of `entangled_with`.")
    reasons: list[str]


class EffectShift(BaseModel):
    policy: str
    before: Interval
    after: Interval
    relative: bool = Field(True, description="Whether these are shares, or in the outcome's unit.")


class Comparison(BaseModel):
    """A new version against the champion, on the last days of the data."""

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


class Sampling(BaseModel):
    """Whether the chains that drew the effects agree, for the effect that mixed worst."""

    chains: int
    r_hat: float = Field(description="Split R-hat. It is 1 where the chains agree.")
    effective_draws: int = Field(description="Effective sample size.")
    converged: bool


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
    spellings: dict[str, str] = Field(
        {}, description="Of the columns whose headers have capitals to keep, such as `GDP growth`."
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
    adjusted_for: list[str] = Field([], description="Covariates that effects are adjusted for.")
    findings: list[str] = Field([], description="What the training chose and found, in sentences.")
    sampling: Sampling | None = None
    release: str = Field("0.2", description="Of the training code. 0.2 also stands for 0.1.")

    @computed_field(description="Why the model should be trained again, if it should.")  # type: ignore[prop-decorator]
    @property
    def retrain(self) -> str | None:
        if self.release != "0.2":
            return None
        return (
            "This model was trained by an earlier release, whose intervals can be far too narrow, "
            "above all for measures that all regions took at once. Train it again."
        )

    def said(self, column: str) -> str:
        """A column's name as a sentence gives it."""
        return self.spellings.get(column) or spaced(column)

    def outcome(self, name: str) -> Outcome:
        return next((one for one in self.outcome_types if one.name == name), None) or Outcome(
            name=name
        )
