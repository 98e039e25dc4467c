"""Weekly quantiles in the hubverse's model output format."""

from collections import defaultdict
from datetime import date, timedelta

import numpy as np
import polars as pl

from model.core.errors import InvalidInput
from model.core.forecaster import Forecaster
from model.core.grid import WEEK
from model.core.scores import QUANTILES
from model.reports.export import every_combination
from model.scenarios.data.scope import cover_of
from model.scenarios.numbers import draws
from model.scenarios.resolve import Resolved
from model.scenarios.trajectories import IN_CELLS, roll_out

EVERYWHERE = "all regions"


def check(resolved: Resolved) -> None:
    if resolved.record.grid.by_month:
        raise InvalidInput(
            f"Forecast hubs take weeks, and this data has a row a {resolved.card.step}. "
            "Download the answer's table instead.",
            "id",
        )
    if not _weeks(resolved):
        earliest_end = _saturday_from(resolved.start + timedelta(WEEK - 1))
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
    record, values = resolved.record, []
    weights = cover_of(record, None, "over").weights[..., None]
    for days in weeks.values():
        week = draws.Paired.of(rollout.baseline[:, days], rollout.scenario[:, days]).total(axis=1)
        week *= record.step_weights(len(days))[:, None, None]
        totals = (week.baseline, week.scenario, week.effect)
        values.append([_by_location(total, weights) for total in totals])

    reference = _week_of(resolved.as_of, resolved)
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
        ((pl.col("target_end_date") - reference).dt.total_days() // WEEK).alias("horizon"),
        "location",
        "target_end_date",
        pl.lit("quantile").alias("output_type"),
        "output_type_id",
        pl.Series("value", np.einsum("wslor->sorwl", values).ravel()),
    )


def _by_location(total: np.ndarray, weights: np.ndarray) -> np.ndarray:
    everywhere = (total * weights).sum(axis=1, keepdims=True)
    return draws.quantiles(np.concatenate([total, everywhere], axis=1), QUANTILES)


def _weeks(resolved: Resolved) -> dict[date, list[int]]:
    """By its Saturday: each whole week's places in the window."""
    weeks = defaultdict(list)
    for place, day in enumerate(resolved.dates):
        weeks[_week_of(day, resolved)].append(place)
    return {week: days for week, days in weeks.items() if len(days) == resolved.record.week}


def _week_of(day: date, resolved: Resolved) -> date:
    """The Saturday of the week that holds most of the step that ends on `day`."""
    return _saturday_from(day - timedelta(resolved.record.grid.days_in(1) // 2))


def _saturday_from(day: date) -> date:
    return day + timedelta(days=(5 - day.weekday()) % WEEK)
