"""What a forecaster was built for. With its tensors, this is all that a checkpoint needs."""

import numpy as np
from pydantic import BaseModel, ConfigDict

from model.core.axes import Calendar
from model.core.options import Direction, Method

DRAWS = 128


class Spec(BaseModel):
    model_config = ConfigDict(frozen=True)

    method: Method
    outcomes: tuple[str, ...]
    """The first is the lead: under `cagode` the others follow it."""
    covariates: tuple[str, ...]
    traits: tuple[str, ...]
    policies: tuple[str, ...]
    doses: tuple[float, ...]
    """Each policy's usual level. Levels are divided by it, so that their unit does not matter."""
    directions: dict[str, Direction]
    step_days: int
    period: int
    """Steps that are pooled against weekday noise."""
    quick: bool
    seed: int
    draws: int = DRAWS
    changes: dict[str, bool | int | float | str | tuple[int, ...] | None] = {}
    """Values that replace the method's configuration: some in an ablation, all in a checkpoint."""

    def relative(self, calendar: Calendar) -> Calendar:
        if all(dose == 1 for dose in self.doses):
            return calendar
        return np.asarray(calendar / np.array(self.doses, np.float32))

    @property
    def period_days(self) -> int:
        return self.period * self.step_days

    @property
    def history_steps(self) -> int:
        """Leading steps that cannot be edited, since the encoder starts from them."""
        return 2 * self.period if self.period_days > 1 else 1
