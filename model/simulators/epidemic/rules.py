"""A policy that follows the reports."""

import numpy as np

from model.core.axes import Calendar, Values
from model.core.forecaster import Rule


def apply(rule: Rule, calendar: Calendar, reported: Values) -> None:
    """Settle the step that follows `reported`. It stands until the rule's end, or its next word."""
    step = len(reported)
    if not max(rule.start, 1) <= step <= rule.end:
        return
    level = reported[-rule.memory :, rule.regions, rule.outcome].mean(axis=0)
    on = calendar[:step, rule.regions, rule.policy] > 0
    may_end = on[-max(rule.shortest, 1) :].all(axis=0) & (level < rule.off_below)
    now = np.where(on[-1], ~may_end, level > rule.on_above)
    calendar[step : rule.end + 1, rule.regions, rule.policy] = rule.level * now
