"""What a calendar alone says about how well each policy's effect can be known."""

from dataclasses import dataclass

import numpy as np

from model.core.panel import Panel
from model.core.series import divide, runs_of

ENTANGLED = 0.6
"""Switches of two policies that correlate this much are too alike to tell apart."""


@dataclass(frozen=True)
class Support:
    switches: int
    regions: int
    separability: float
    """The share of its switching that neither other policies nor the date account for."""
    entangled_with: list[str]
    joint_separability: float
    """The same when the policies that it is entangled with are left out."""
    within: list[str]
    """Policies that were always in force when it was, and at other times too."""
    longest_on_days: int
    longest_off_days: int


def _unexplained(gram: np.ndarray, raw: np.ndarray, policy: int, others: np.ndarray) -> float:
    block, cross = gram[np.ix_(others, others)], gram[others, policy]
    left = gram[policy, policy] - cross @ np.linalg.solve(block + 1e-6 * np.eye(len(cross)), cross)
    return round(float(np.clip(left / raw[policy], 0, 1)), 3) if raw[policy] else 0.0


def support_of(panel: Panel, primary: str, period: int) -> list[Support]:
    on = panel.calendar != 0
    # A change of level is a switch too, as large as it is against the policy's usual change.
    steps = np.abs(np.diff(panel.calendar, axis=0))
    dose = panel.calendar / divide(steps.sum((0, 1)), np.count_nonzero(steps, (0, 1)), 1)
    # A switch teaches nothing where the outcome has not appeared yet, or is no longer reported.
    reported = np.abs(panel.series([primary])) > 0
    alive = np.logical_or.accumulate(reported) & np.logical_or.accumulate(reported[::-1])[::-1]
    switches = (steps > 0) & alive[1:]
    # Switches within a period of each other look like one, so changes are taken over a period.
    change = (dose[period:] - dose[:-period]).astype(np.float32) * alive[period:]
    raw = (change**2).sum((0, 1))
    if len(panel.regions) > 1:
        change -= change.mean(1, keepdims=True)
    rows = change.reshape(-1, on.shape[2])
    gram = (rows.T @ rows).astype(np.float64)
    scale = np.sqrt(np.maximum(gram.diagonal(), 1e-9))
    itself = np.eye(len(gram), dtype=bool)
    alike = (np.abs(gram / scale / scale[:, None]) > ENTANGLED) & ~itself
    longest_on, longest_off = (
        [panel.grid.days_in(run) for run in runs_of(x).max((0, 1)).tolist()] for x in (on, ~on)
    )
    days = on.reshape(-1, len(gram)).astype(np.float64)
    both = days.T @ days
    inside = (both == both.diagonal()[:, None]) & (both < both.diagonal()) & (both > 0)
    return [
        Support(
            switches=int(switches[..., k].sum()),
            regions=int(switches[..., k].any(0).sum()),
            separability=_unexplained(gram, raw, k, np.flatnonzero(~itself[k])),
            entangled_with=[panel.policies[j] for j in np.flatnonzero(alike[k])],
            joint_separability=_unexplained(gram, raw, k, np.flatnonzero(~itself[k] & ~alike[k])),
            within=[panel.policies[j] for j in np.flatnonzero(inside[k] & switches.any((0, 1)))],
            longest_on_days=longest_on[k],
            longest_off_days=longest_off[k],
        )
        for k in range(len(gram))
    ]
