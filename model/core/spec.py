"""What a forecaster was built for. With its tensors, this is all that a checkpoint needs."""

import numpy as np
from pydantic import BaseModel, ConfigDict

from model.core.axes import Calendar
from model.core.grid import Step, days_solved
from model.core.options import Direction, Dynamics, Method
from model.core.outcome import Outcome

DRAWS = 128
"""As many as leave an answer fast enough for a slider."""


class Spec(BaseModel):
    model_config = ConfigDict(frozen=True)

    method: Method
    dynamics: Dynamics = "contagion"
    outcome_types: tuple[Outcome, ...]
    """The first is the primary outcome, which the others may follow."""
    covariates: tuple[str, ...]
    adjust_for: tuple[str, ...] | None = None
    """None leaves the choice to the fit."""
    traits: tuple[str, ...]
    policies: tuple[str, ...]
    doses: tuple[float, ...]
    """Each policy's usual level. Levels are divided by it, so that their unit does not matter."""
    directions: dict[str, Direction]
    generation_days: float | None = None
    step: Step
    period: int
    """Steps that are pooled against weekday noise."""
    quick: bool
    seed: int
    draws: int = DRAWS
    doubts_gaps: bool = True
    """Whether missing values are drawn. Models of 0.1 and 0.2 keep their plainer estimate."""
    changes: dict[str, bool | int | float | str | tuple[int, ...] | None] = {}
    """Values that replace the networks' configuration: some in an ablation, all in a checkpoint."""

    @property
    def outcomes(self) -> tuple[str, ...]:
        return tuple(outcome.name for outcome in self.outcome_types)

    @property
    def signs(self) -> np.ndarray:
        """The declared direction of each policy's effect, or 0."""
        sides = {"decrease": -1, "increase": 1, None: 0}
        return np.array([sides[self.directions.get(policy)] for policy in self.policies])

    def relative(self, calendar: Calendar) -> Calendar:
        if all(dose == 1 for dose in self.doses):
            return calendar
        return np.asarray(calendar / np.array(self.doses, np.float32))

    @property
    def period_days(self) -> int:
        """Under contagion: a week, or a day where treatments are single doses."""
        return self.period * days_solved(self.step)

    @property
    def history_steps(self) -> int:
        """Leading steps that cannot be edited, since the model starts from them."""
        return 2 * self.period if self.dynamics == "contagion" and self.period_days > 1 else 1
