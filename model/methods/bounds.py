"""Holding scenarios to what a population allows."""

import numpy as np
import torch

from model.baselines.base import Forecast
from model.compute.device import sent
from model.effects.base import Solved

YEAR = 365
"""A person is counted at most once in so many days, since immunity seldom wanes much sooner."""
ROUNDING = 1.001
"""Keeps the error of a running sum from cutting into a scenario that equals its baseline."""


def bound(scenario: Solved, baseline: Solved, world: Forecast) -> Solved:
    """No step, and no year's total of a count, passes the population unless the baseline does."""
    ceiling = sent(world.ceiling[:, None, None, :, None], world.device)
    # A check that spares the work would make the host wait for any other device.
    checks = world.device.type == "cpu"
    if checks and (scenario.amax(1, True) * scenario.shape[1] <= ceiling).all():
        return scenario
    limit = baseline.abs().maximum(ceiling)
    scenario = scenario.clamp_(-limit, limit)
    days = np.arange(1, scenario.shape[1] + 1) * world.history.grid.mean_days
    years = sent(np.maximum(1, days / YEAR).astype(np.float32), world.device)[:, None, None, None]
    for place, outcome in enumerate(world.spec.outcome_types):
        if outcome.kind == "count" and outcome.people:
            steps = scenario[place]
            most = (ceiling[place] * years).maximum(baseline[place].cumsum(0) * ROUNDING)
            excess = steps.cumsum(0).sub_(most).relu_()
            if checks and not excess.amax():
                continue
            # What the running total has had to give up so far, to stay within its limit.
            cut = excess.cummax(0).values
            taken = cut.diff(dim=0, prepend=torch.zeros_like(cut[:1]))
            steps.sub_(taken.minimum(steps.relu()))
    return scenario
