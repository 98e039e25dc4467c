"""What an operator chooses about a training, and what the training reports back."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from typing import Literal

from pydantic import Field

from model.core.strict import Strict

MOST_OUTCOMES = 8
"""Each adds a fit, and as much memory to an answer as the first takes."""

Method = Literal["cagode", "cagode-paper", "tcfimt"]
Dynamics = Literal["contagion", "persistence"]
Direction = Literal["decrease", "increase"]


class TrainingOptions(Strict):
    method: Method = "cagode"
    outcomes: tuple[str, ...] | None = Field(
        None, min_length=1, max_length=MOST_OUTCOMES, description="Default: `cases` and `deaths`."
    )
    until: date | None = Field(None, description="Fitting uses nothing dated later.")
    seed: int = Field(0, ge=0, lt=2**31)
    directions: dict[str, Direction] = Field(
        {}, description="Policies declared able only to decrease, or only to increase, outcomes."
    )
    adjust_for: tuple[str, ...] | None = Field(
        None,
        description="The covariates to adjust effects for. Default: the training decides, and the "
        "card says what it did with each.",
    )
    generation_days: float | None = Field(
        None,
        ge=2,
        le=30,
        description="The mean time from one infection to the next, which turns growth into R. "
        "Default: about five days, with doubt.",
    )
    dynamics: Dynamics | None = Field(
        None,
        description="`contagion`: policies change how fast the outcome grows. `persistence`: they "
        "move its level. Default: chosen from the data.",
    )
    effort: Literal["full", "quick"] = Field(
        "full", description="`quick` takes seconds, to try a dataset out; its card says so."
    )


class EvaluationOptions(Strict):
    origins: int = Field(4, ge=1, le=24, description="Refits, each backtested on what followed.")
    horizon_days: int = Field(28, ge=1, le=182)
    shuffles: int = Field(39, ge=0, le=999, description="Refits with calendars shuffled.")


@dataclass(frozen=True)
class Progress:
    fraction: float
    stage: str
    loss: float | None = None
    validation_loss: float | None = None


Report = Callable[[Progress], None]
"""Called about once a second. It cancels the work by raising."""
