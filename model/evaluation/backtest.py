"""Forecasts of days that a model has not seen, beside repeating the last period."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from jaxtyping import Float

from model.core.card import Backtest, HorizonScores, RegionScores, Scores
from model.core.forecaster import roll_out_calendar
from model.core.gaps import filled
from model.core.panel import Panel
from model.core.scores import QUANTILES, at_level, weighted_interval_score
from model.core.series import blocks_of
from model.methods.method import Method

SCORED_REGIONS = 1_000
"""Of a larger cohort, the systems that hold about so many regions are scored."""


@dataclass(frozen=True, eq=False)
class Fold:
    """Totals by period after one origin, over the days that were reported."""

    origin: int
    quantiles: Float[np.ndarray, "outcome period region quantile"]
    truth: Float[np.ndarray, "outcome period region"]
    naive: Float[np.ndarray, "outcome period region"]


def fold(method: Method, panel: Panel, origin: int, steps: int) -> Fold:
    """Forecast from `origin` under the recorded calendar."""
    panel, period = panel.first_systems(SCORED_REGIONS), method.spec.period
    end = origin + min(steps, panel.steps - origin) // period * period
    rollout = roll_out_calendar(method, panel.head(origin), panel.calendar[:end], origin)
    values = panel.series(method.outcomes)
    observed = values[origin:end].transpose(0, 2, 1)
    repeated = np.tile(filled(values[:origin], period)[-period:], (len(observed) // period, 1, 1))
    known = np.isfinite(observed)

    def totals(days: np.ndarray, counted: np.ndarray) -> np.ndarray:
        summed: np.ndarray = blocks_of(np.where(counted, days, 0), period).sum(1).swapaxes(0, 1)
        return summed

    draws = totals(rollout.scenario.swapaxes(0, 1), known[..., None])
    return Fold(
        origin,
        quantiles=np.moveaxis(np.quantile(draws, QUANTILES, axis=-1), 0, -1),
        truth=np.where(totals(known, known), totals(observed, known), np.nan),
        naive=totals(repeated.transpose(0, 2, 1), known),
    )


def scores(quantiles: np.ndarray, truth: np.ndarray, naive: np.ndarray) -> Scores | None:
    """Over the cells that have a truth, if any does."""
    known = np.isfinite(truth)
    if not known.any():
        return None
    quantiles, truth, naive = (x[known].astype(np.float64) for x in (quantiles, truth, naive))
    missed, naive_missed = at_level(quantiles, 0.5) - truth, naive - truth
    # A count of zero is inside an interval whose lower bound rounds to it.
    slack = 0.5 * (truth == truth.round()).all()
    lower, upper = at_level(quantiles, 0.05) - slack, at_level(quantiles, 0.95) + slack
    return Scores(
        mae=np.abs(missed).mean(),
        rmse=np.sqrt((missed**2).mean()),
        wis=weighted_interval_score(quantiles, truth).mean(),
        coverage=((lower <= truth) & (truth <= upper)).mean(),
        naive_mae=np.abs(naive_missed).mean(),
        naive_rmse=np.sqrt((naive_missed**2).mean()),
    )


def backtests(method: Method, panel: Panel, folds: Sequence[Fold]) -> list[Backtest]:
    """By outcome. In a cohort, the regions of one name are scored together."""
    ahead = np.concatenate([np.arange(t.truth.shape[1]) for t in folds])
    parts = [
        np.concatenate([getattr(t, name) for t in folds], axis=1)
        for name in ("quantiles", "truth", "naive")
    ]
    names, period_days = (
        np.array(panel.regions[: parts[0].shape[2]]),
        panel.grid.days_in(method.spec.period),
    )
    found = []
    for outcome, *cells in zip(method.outcomes, *parts, strict=True):
        if not (overall := scores(*cells)):
            continue
        by_horizon = {int(h): scores(*(x[ahead == h] for x in cells)) for h in np.unique(ahead)}
        by_region = {str(r): scores(*(x[:, names == r] for x in cells)) for r in np.unique(names)}
        found.append(
            Backtest(
                outcome=outcome,
                origins=[panel.date_of(t.origin - 1) for t in folds],
                period_days=period_days,
                overall=overall,
                by_horizon=[
                    HorizonScores(days_ahead=(h + 1) * period_days, **s.model_dump())
                    for h, s in by_horizon.items()
                    if s
                ],
                by_region=[
                    RegionScores(region=r, **s.model_dump()) for r, s in by_region.items() if s
                ],
            )
        )
    return found
