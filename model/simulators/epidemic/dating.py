"""The gap between the recorded date of a switch and the day on which people act on it."""

import numpy as np
from jaxtyping import Float, Int

from model.core.axes import Calendar
from model.simulators.epidemic.spec import WorldSpec
from model.simulators.epidemic.truth import Truth

_BLUR_DAYS = 4
"""As a standard deviation: about what separates the US orders from the fall in movement."""


class Dating:
    """Offsets are whole steps, and the same for every switch of one policy in one region."""

    def __init__(self, spec: WorldSpec, truth: Truth) -> None:
        blur = spec.stream("blur").normal(0, _BLUR_DAYS, (spec.regions, spec.policies))
        late = np.array(list(truth.acts_after_days.values()))
        days = np.stack(np.broadcast_arrays(late + spec.blurred * blur, np.maximum(late, 0)))
        for first, second in map(truth.columns, filter(None, [truth.nested, truth.together])):
            days[..., second] = days[..., first]
        self._after_record, self._after_decision = np.rint(days / spec.grid.mean_days).astype(int)

    def following(self, recorded: Calendar, step: int) -> Float[np.ndarray, "region policy"]:
        """What people act on at a step, given the recorded calendar."""
        return np.asarray(_at(recorded, step - self._after_record[None])[0])

    def obeying(self, decided: Calendar, step: int) -> Float[np.ndarray, "region policy"]:
        """The same, given what governments have decided. Nobody acts before that."""
        return np.asarray(_at(decided, step - self._after_decision[None])[0])

    def recorded(self, decided: Calendar) -> Calendar:
        steps = np.arange(len(decided))[:, None, None]
        return _at(decided, steps + self._after_record - self._after_decision)


def _at(calendar: Calendar, steps: Int[np.ndarray, "day region policy"]) -> Calendar:
    """A calendar is held as it stands at either end."""
    return np.take_along_axis(calendar, np.clip(steps, 0, len(calendar) - 1), axis=0)
