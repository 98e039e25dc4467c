"""Totals for a forecaster that is not a trained method, such as a simulator."""

from collections.abc import Sequence

import numpy as np

from model.core.forecaster import Alternative, Forecaster, Totals
from model.core.panel import Panel


def summed(forecaster: Forecaster, history: Panel, alternatives: Sequence[Alternative]) -> Totals:
    found = []
    for one, rollout in zip(alternatives, forecaster.roll_out(history, alternatives), strict=True):
        edited = np.isin(np.arange(len(history.regions)), one.changes.region)
        effect = rollout.scenario - rollout.baseline
        parts = (rollout.baseline, effect[:, :, edited], effect[:, :, ~edited])
        found += [part.sum((1, 2), np.float64) for part in parts]
    sums = np.array(np.broadcast_arrays(*found))
    return Totals(sums[::3], sums[1::3], sums[2::3])
