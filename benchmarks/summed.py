"""Totals for a forecaster that is not a trained method, such as a simulator."""

from collections.abc import Sequence

import numpy as np

from model.core.forecaster import Alternative, Forecaster, Totals
from model.core.panel import Panel


def summed(
    forecaster: Forecaster,
    history: Panel,
    alternatives: Sequence[Alternative],
    weights: np.ndarray | None = None,
) -> Totals:
    found, weight = [], 1 if weights is None else weights[:, None, :, None]
    for one, rollout in zip(alternatives, forecaster.roll_out(history, alternatives), strict=True):
        places = [one.changes.region, *(each.regions for each in (*one.assumptions, *one.rules))]
        edited = np.isin(np.arange(len(history.regions)), np.concatenate(places))
        effect = weight * (rollout.scenario - rollout.baseline)
        parts = (weight * rollout.baseline, effect[:, :, edited], effect[:, :, ~edited])
        found += [part.sum((1, 2), np.float64) for part in parts]
    sums = np.array(np.broadcast_arrays(*found))
    return Totals(sums[::3], sums[1::3], sums[2::3])
