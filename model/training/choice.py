"""What the data say of the model that suits them: its dynamics, and each outcome's link."""

from typing import NamedTuple

import numpy as np

from model.core.errors import InvalidInput
from model.core.options import Dynamics, TrainingOptions
from model.core.outcome import Kind, Link, Outcome
from model.core.panel import Panel
from model.core.series import blocks_of, mean_of, period_of
from model.ingest.meaning.kinds import counts_people, named_kind

SWINGING = 0.17
"""An epidemic's level changes by more than this in four weeks, in logs and apart from noise."""
RUNNING = 4.5
"""Its growth persists, too: four weeks' change has more than so many times the variance of one
week's. A random walk has 4, and steady growth 8."""
WILD = 0.35
"""Nothing but an epidemic swings by this much, whether its growth persists or not."""
BRIEF = 0.12
"""This share of the largest changes is cut back, so that one crisis does not make an epidemic."""
FEWEST_WEEKS = 12
"""Fewer show too little of how a series moves."""
LONG_DAYS = 700
"""No epidemic stays level for two years, so after that a name such as `deaths` proves nothing."""
CLEARLY = {"rate": 0.015, "count": 0.1, "stock": 0.1}
"""How much likelier, in nats a value, the less usual link must make the data. That is the log for a
rate, and the identity for a total, since regions of different sizes do not gain the same amount."""
DECISIVE = 4.0
"""The same in all, so that a short series keeps the usual link."""
MANY_ZEROS = 0.02
"""With more than this share, a rate is one of rare events."""


def is_signed(values: np.ndarray) -> bool:
    """Whether its negative values are too many to be revisions of earlier reports."""
    return bool(4 * np.count_nonzero(values < 0) > np.count_nonzero(values > 0))


def _swings(panel: Panel, outcome: str) -> tuple[float, float] | None:
    """The variances of the log level's change over one week and over four. Each is the mean
    product of two nested changes that share no week, so that white noise drops out."""
    values = panel.series([outcome])[..., 0]
    weekly = mean_of(blocks_of(np.where(values < 0, np.nan, values), panel.steps_in(7)), 1)
    if len(weekly) < FEWEST_WEEKS:
        return None
    # The offset keeps zeros finite, and the smallest counts from ruling.
    level = np.log(weekly + mean_of(np.where(weekly > 0, weekly, np.nan), 0) / 10)

    def variance(weeks: int) -> float:
        inner = level[1 + weeks : -1] - level[1 : -1 - weeks]
        products = inner * (level[2 + weeks :] - level[: -2 - weeks])
        products = products[np.isfinite(products)]
        limit = np.quantile(np.abs(products), 1 - BRIEF) if len(products) else 0
        return float(products.clip(-limit, limit).sum() / max(1, len(products)))

    return variance(1), variance(4)


def _no_epidemic(panel: Panel, primary: str) -> str | None:
    """Why contagion cannot be fitted, if it cannot."""
    if panel.grid.by_month:
        return f"a {panel.step} is too long a step to follow an epidemic"
    if is_signed(panel.series([primary])) and not counts_people(primary):
        return f"{panel.said(primary)} is often negative"
    return None


def _likelier(panel: Panel, primary: str) -> tuple[Dynamics, str]:
    name, rate = panel.said(primary), panel.kinds.get(primary) == "rate"
    if panel.systems or (panel.step == "day" and period_of(panel) == 1 and not rate):
        return "contagion", "the data is a cohort's, or the treatments are single doses"
    if counts_people(primary) and panel.grid.days_in(panel.steps) < LONG_DAYS:
        return "contagion", f"{name} are what an epidemic is counted in"
    if (found := _swings(panel, primary)) is None:
        return "persistence" if rate else "contagion", "the record is too short to show otherwise"
    week, month = found
    if month > WILD**2 or (month > SWINGING**2 and month > RUNNING * week):
        return "contagion", f"the record of {name} rises and falls in waves"
    return "persistence", f"the record of {name} shows no waves of growth and decline"


def _cost(values: np.ndarray) -> float:
    """Minus the log likelihood of the changes, with a shared shock and a scale for each region.

    They are Laplace, so that no single jump decides. The scales are log-normal among regions.
    """
    changes = np.diff(values, axis=0)
    counts, shared = np.isfinite(changes).sum(0), int(values.shape[1] > 2)
    left = changes - np.expand_dims(mean_of(changes, shared), shared)
    scales = np.log(np.maximum(mean_of(np.abs(left), 0), 1e-9 * np.nanmax(np.abs(values))))
    scales, counts = scales[counts > 0], counts[counts > 0]
    spread = scales.var() + np.mean(1 / counts) if len(counts) else 1
    return float(counts @ scales + len(counts) * np.log(spread) / 2)


def link_of(values: np.ndarray, kind: Kind) -> tuple[Link, str]:
    """`values` is [step, region]. With the reason, as the end of a sentence."""
    known = values[np.isfinite(values)].astype(np.float64)
    if is_signed(known) or (kind == "rate" and (known < 0).any()):
        return "identity", "it can be negative"
    if kind == "rate" and 0 < np.mean(known == 0) <= MANY_ZEROS:
        return "identity", "it is a rate that can be zero"
    if (known <= 0).any():
        return "log", "it counts events, of which there may be none"
    logs = np.log(values.astype(np.float64))
    # The Jacobian of each change, which puts both likelihoods on the outcome's own scale.
    jacobian = (logs[1:] + logs[:-1]) / 2
    gain = _cost(values.astype(np.float64)) - _cost(logs) - np.nansum(jacobian)
    margin = max(DECISIVE, CLEARLY[kind] * np.isfinite(jacobian).sum())
    if abs(gain) > margin:
        grow = "grow with" if gain > 0 else "do not depend on"
        return "log" if gain > 0 else "identity", f"its changes {grow} its level"
    if kind == "rate":
        return "identity", "it is a rate, and nothing in the data suggests otherwise"
    return "log", "it is a total, and nothing in the data suggests otherwise"


def _dynamics(panel: Panel, options: TrainingOptions, primary: str) -> tuple[Dynamics, str]:
    """With the reason, as the end of a sentence."""
    obstacle, other_method = _no_epidemic(panel, primary), options.method != "cagode"
    if other_method and (obstacle or options.dynamics == "persistence"):
        message = f"`{options.method}` models epidemics and tumours only"
        raise InvalidInput(
            f"{message}{f', and {obstacle}' * bool(obstacle)}. Use `cagode`.", "method"
        )
    if obstacle and options.dynamics == "contagion":
        raise InvalidInput(f"Leave `dynamics` out, since {obstacle}.", "dynamics")
    if other_method:
        return "contagion", f"{options.method} has no other dynamics"
    if options.dynamics:
        return options.dynamics, "`dynamics` asked for that"
    return ("persistence", obstacle) if obstacle else _likelier(panel, primary)


class Choice(NamedTuple):
    dynamics: Dynamics
    outcomes: tuple[Outcome, ...]
    findings: list[str]


def choose(panel: Panel, options: TrainingOptions, outcomes: tuple[str, ...]) -> Choice:
    dynamics, why = _dynamics(panel, options, outcomes[0])
    what = "how fast the outcome grows" if dynamics == "contagion" else "the outcome's level"
    described, findings = [], [f"Policies are taken to change {what} ({dynamics}), since {why}."]
    for name in outcomes:
        kind, values = panel.kinds.get(name, named_kind(name)), panel.series([name])[..., 0]
        if dynamics == "contagion":
            described.append(Outcome(name=name, kind=kind or "count", people=kind != "rate"))
            continue
        if kind is None:
            raise InvalidInput(
                f"The data does not show whether {name!r} is a count (summed over time and "
                "regions), a stock (summed over regions) or a rate (averaged). Add the data again "
                f"with the option `kinds`, such as {name}=rate.",
                "outcomes",
                name,
            )
        (link, why), people = link_of(values, kind), counts_people(name) and kind != "rate"
        signed = link == "identity" and (kind == "rate" or is_signed(values))
        described.append(Outcome(name=name, kind=kind, link=link, signed=signed, people=people))
        does = "a percentage" if link == "log" else "a fixed amount"
        findings.append(
            f"A policy is taken to change {panel.said(name)} by {does} (the {link} link), "
            f"since {why}."
        )
    return Choice(dynamics, tuple(described), findings)
