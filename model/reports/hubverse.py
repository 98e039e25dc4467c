"""Weekly quantiles in the hubverse's model output format."""

from collections import defaultdict
from datetime import date, timedelta

import numpy as np
import polars as pl

from model.core.errors import InvalidInput
from model.core.forecaster import Forecaster
from model.core.scores import QUANTILES
from model.reports.export import every_combination
from model.scenarios import draws
from model.scenarios.resolve import Resolved
from model.scenarios.trajectories import IN_CELLS, roll_out

EVERYWHERE = "all regions"


def check(resolved: Resolved) -> None:
    if not _weeks(resolved):
        earliest_end = _saturday_from(resolved.start + timedelta(days=6))
        raise InvalidInput(
            "Weekly quantiles need a whole week, Sunday to Saturday, inside the window. "
            f"Use an `end` of {earliest_end} or later.",
            "end",
            resolved.end.isoformat(),
        )


def quantiles(resolved: Resolved, forecaster: Forecaster) -> pl.DataFrame:
    """Of each whole week's total: for the baseline, the scenario and their paired difference."""
    check(resolved)
    weeks, rollout = _weeks(resolved), roll_out(resolved, forecaster)
    values = []
    for days in weeks.values():
        baseline = rollout.baseline[:, days]
        week = draws.Paired(baseline, rollout.scenario[:, days] - baseline).total(axis=1)
        values.append(
            [_by_location(total) for total in (week.baseline, week.scenario, week.effect)]
        )

    reference = _week_of(resolved.as_of, resolved.record.step_days)
    keys = every_combination(
        pl.Series("scenario_id", IN_CELLS),
        pl.Series("target", resolved.record.outcomes),
        pl.Series("location", [*resolved.record.regions.names, EVERYWHERE]),
        pl.Series("target_end_date", list(weeks)),
        pl.Series("output_type_id", QUANTILES),
    )
    return keys.select(
        pl.lit(reference).alias("reference_date"),
        "scenario_id",
        "target",
        ((pl.col("target_end_date") - reference).dt.total_days() // 7).alias("horizon"),
        "location",
        "target_end_date",
        pl.lit("quantile").alias("output_type"),
        "output_type_id",
        pl.Series("value", np.einsum("wslor->sorwl", values).ravel()),
    )


def _by_location(total: np.ndarray) -> np.ndarray:
    return draws.quantiles(
        np.concatenate([total, total.sum(axis=1, keepdims=True)], axis=1), QUANTILES
    )


def _weeks(resolved: Resolved) -> dict[date, list[int]]:
    """By its Saturday: each whole week's places in the window."""
    record = resolved.record
    weeks = defaultdict(list)
    for place, step in enumerate(resolved.window.steps):
        weeks[_week_of(record.date_of(step), record.step_days)].append(place)
    return {week: days for week, days in weeks.items() if len(days) * record.step_days == 7}


def _week_of(day: date, step_days: int) -> date:
    """The Saturday of the week that holds most of the step that ends on `day`."""
    return _saturday_from(day - timedelta(days=step_days // 2))


def _saturday_from(day: date) -> date:
    return day + timedelta(days=(5 - day.weekday()) % 7)
