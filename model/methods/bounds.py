"""Holding scenarios to what a population allows."""

import numpy as np
import torch
from torch import Tensor

from model.baselines.base import Forecast
from model.compute.device import sent
from model.effects.base import Solved

YEAR = 365
"""A person is counted at most once in so many days, since immunity seldom wanes much sooner."""
ROUNDING = 1.001
"""Keeps the error of a running sum from cutting into a scenario that equals its baseline."""


def bound(scenario: Solved, baseline: Solved, world: Forecast) -> Solved:
    """No step, and no year's total of a count, passes the population unless the baseline does."""
    days = np.arange(1, scenario.shape[1] + 1) * world.history.grid.mean_days
    years = sent(np.maximum(1, days / YEAR).astype(np.float32), world.device)[:, None]
    ceilings = sent(world.ceiling[:, None, None, :, None], world.device)
    outcomes = zip(world.spec.outcome_types, scenario, baseline, ceilings, strict=True)
    for outcome, steps, usual, ceiling in outcomes:
        yearly = years if outcome.kind == "count" and outcome.people else None
        # Picking out the few paths that can pass it would make the host wait for any other device.
        if world.device.type != "cpu":
            _hold(steps, usual, ceiling, None if yearly is None else yearly[..., None, None])
        elif (passing := steps.abs().sum(0) > ceiling[0]).any():
            paths = (slice(None), *passing.nonzero().T)
            usual, ceiling = usual.expand_as(steps), ceiling.expand(1, *steps.shape[1:])
            steps[paths] = _hold(steps[paths], usual[paths], ceiling[paths], yearly)
    return scenario


def _hold(steps: Tensor, usual: Tensor, ceiling: Tensor, years: Tensor | None) -> Tensor:
    """In place. With `years`, running totals are held too, to so many times the ceiling."""
    limit = usual.abs().maximum(ceiling)
    steps.clamp_(-limit, limit)
    if years is None:
        return steps
    most = (ceiling * years).maximum(usual.cumsum(0) * ROUNDING)
    # What the running total has had to give up so far, to stay within its limit.
    cut = steps.cumsum(0).sub_(most).relu_().cummax(0).values
    taken = cut.diff(dim=0, prepend=torch.zeros_like(cut[:1]))
    return steps.sub_(taken.minimum(steps.relu()))
