"""For how long policies are in force, and what that costs."""

from collections.abc import Sequence

import numpy as np
from jaxtyping import Float

from model.core.forecaster import Alternative, Rollout
from model.scenarios.calendar.steps import days_between
from model.scenarios.numbers.draws import interval
from model.scenarios.resolve import Resolved

_ENDLESS = 1e30
"""Stands for the cost per case in a draw that avoids none, so that such draws sort last."""


def days_in_force(resolved: Resolved, rollout: Rollout) -> tuple[np.ndarray, np.ndarray]:
    """Of each rule: an interval on its days in a region, and by step the share that have it on."""
    rules, lengths = resolved.alternative.rules, _lengths(resolved)
    if rollout.in_force is None:
        return np.zeros((3, 0)), np.zeros((0, len(lengths)))
    shares = []
    for rule, on in zip(rules, rollout.in_force, strict=True):
        ruled = _ruled(resolved, rule.start, rule.end)[:, None]
        shares.append(ruled * on[:, resolved.covered(rule.regions)].mean(axis=1))
    return interval(lengths @ np.array(shares)), np.mean(shares, axis=-1)


def cost(resolved: Resolved, rollouts: Sequence[Rollout]) -> Float[np.ndarray, " draw"]:
    """What the scenario's policies cost beyond the baseline's, in the window and its regions."""
    own, *other = (
        _spent(resolved, alternative, rollout)
        for alternative, rollout in zip(resolved.alternatives, rollouts, strict=True)
    )
    return np.asarray(own - sum(other))


def cost_per_avoided(spent: np.ndarray, avoided: np.ndarray) -> np.ndarray:
    """An interval, with NaN for a bound at which nothing is avoided.

    Where the scenario saves money instead, it is what is saved for each one more.
    """
    way = np.sign(np.median(spent))
    spent, avoided = np.broadcast_arrays(way * spent, way * avoided)
    ratio = np.divide(spent, avoided, out=np.full(avoided.shape, _ENDLESS), where=avoided > 0)
    bounds = interval(ratio)
    return np.where(bounds < _ENDLESS**0.75, bounds, np.nan)


def _spent(resolved: Resolved, alternative: Alternative, rollout: Rollout) -> np.ndarray:
    """Beyond the record's. A day costs the same at any level."""
    history, lengths = resolved.record.history, _lengths(resolved)
    on = alternative.calendar(history)[alternative.start :] > 0
    was_on = history.held(alternative.stop)[alternative.start :] > 0
    spent = np.zeros(1)
    for policy, price in resolved.scope.prices.items():
        price = price * resolved.scope.over.flags
        spent = spent + lengths @ (on[..., policy] * 1.0 - was_on[..., policy]) @ price
        for place, rule in enumerate(alternative.rules):
            if rule.policy == policy and rollout.in_force is not None:
                extra = (rollout.in_force[place] - on[..., policy, None])[:, rule.regions]
                days = lengths * _ruled(resolved, rule.start, rule.end)
                spent = spent + days @ (price[rule.regions] @ extra)
    return spent


def _lengths(resolved: Resolved) -> np.ndarray:
    steps = np.array(resolved.window.steps)
    return days_between(resolved.record.grid, steps, steps).astype(np.float64)


def _ruled(resolved: Resolved, start: int, end: int) -> np.ndarray:
    steps = np.array(resolved.window.steps)
    return np.asarray((start <= steps) & (steps <= end))
