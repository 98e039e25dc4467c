"""Which calendars the data showed, to tell when a scenario leaves them behind."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from jaxtyping import Bool, Float, Int

from model.core.panel import Panel


@dataclass(frozen=True, eq=False)
class Precedent:
    unseen: Bool[np.ndarray, "policy on other other_on"]
    """Pairs of states that each occurred, but never in one region on one day."""
    followed_steps: Int[np.ndarray, " policy"]
    """For how long the data went on after the first switch; 0 without one."""
    lowest_level: Float[np.ndarray, " policy"]
    highest_level: Float[np.ndarray, " policy"]
    """0 for a policy that was never on."""


@lru_cache(8)
def precedent(panel: Panel, steps: int) -> Precedent:
    """Of the first `steps` days."""
    policies = len(panel.policies)
    calendar = panel.spans.calendar((steps, len(panel.regions), policies), panel.grid)
    on = calendar > 0
    rows = on.reshape(steps * len(panel.regions), policies)
    states = np.stack([~rows, rows], axis=-1).reshape(len(rows), -1).astype(np.float32)
    together = states.T @ states > 0
    alone = together.diagonal()
    unseen = (~together & alone & alone[:, None]).reshape(policies, 2, policies, 2)
    unseen[range(policies), :, range(policies)] = False

    switched = (calendar[1:] != calendar[:-1]).any(axis=1)
    return Precedent(
        unseen,
        np.logical_or.accumulate(switched).sum(axis=0),
        calendar.min(axis=(0, 1), where=on, initial=np.inf),
        calendar.max(axis=(0, 1)),
    )
