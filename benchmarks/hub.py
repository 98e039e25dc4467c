"""Weekly US case forecasts against the Forecast Hub's: `python -m benchmarks.hub`.

The model is trained afresh before each month's first forecast. A Monday's forecast uses data up
to the Sunday before it, with policies held as they stood.
"""

import json
from argparse import ArgumentParser
from collections.abc import Callable
from datetime import date, timedelta

import numpy as np
import polars as pl

from benchmarks.fitting import fitted
from benchmarks.reference import us_folder, us_panel
from benchmarks.report import table
from model.core.forecaster import Forecaster, roll_out_calendar
from model.core.panel import Panel

FIRST = date(2020, 7, 20)
WEEKS = 12
"""The default window. The Hub's forecasts end after four."""


def _flat_line(weeks: np.ndarray) -> np.ndarray:
    """Bounds as the Hub's baseline has them: last week, plus a random walk of past changes."""
    changes = np.diff(weeks, axis=0)
    steps = np.random.default_rng(0).choice(np.vstack([changes, -changes]), (1000, WEEKS))
    return np.maximum(np.quantile(weeks[-1] + steps.cumsum(1), [0.05, 0.95], axis=0), 0)


def _interval_score(prefix: str) -> pl.Expr:
    lower, upper, truth = pl.col(f"{prefix}lower"), pl.col(f"{prefix}upper"), pl.col("reported")
    return (upper - lower + 20 * ((lower - truth).clip(0) + (truth - upper).clip(0))).mean()


def forecasts(panel: Panel, forecaster: Forecaster, monday: date) -> pl.DataFrame:
    sunday = panel.step_of(monday - timedelta(days=1))
    history = panel.head(sunday + 1)
    rollout = roll_out_calendar(forecaster, history, history.held(sunday + 7 * WEEKS), sunday)
    weeks = rollout.baseline[0].reshape(WEEKS, 7, len(panel.regions), -1).sum(1)
    median, lower, upper = np.quantile(weeks, [0.5, 0.05, 0.95], axis=-1).reshape(3, -1)
    keys = {
        "horizon": np.repeat(np.arange(1, WEEKS + 1), len(panel.regions)),
        "region": panel.regions * WEEKS,
    }
    cases = np.pad(panel.values[..., 0], ((0, 7 * WEEKS), (0, 0)), constant_values=np.nan)
    totals = cases[sunday % 7 : sunday + 7 * WEEKS].reshape(-1, 7, len(panel.regions)).sum(1)
    flat = _flat_line(totals[:-WEEKS]).reshape(2, -1)
    columns = {"ours": median, "lower": lower, "upper": upper, "reported": totals[-WEEKS:].ravel()}
    columns |= {"flat lower": flat[0], "flat upper": flat[1]}
    return pl.DataFrame({"forecast_date": monday, **keys, **columns}).fill_nan(None)


def scored(panel: Panel, fit: Callable[[Panel], Forecaster]) -> pl.DataFrame:
    hub = pl.read_csv(
        us_folder() / "forecast-hub.csv", try_parse_dates=True, infer_schema_length=None
    )
    hub = hub.filter(pl.col("forecast_date") >= FIRST)
    ours, month = [], None
    for monday in hub["forecast_date"].unique().sort():
        if monday.month != month:
            month, forecaster = monday.month, fit(panel.head(panel.step_of(monday)))
        ours.append(forecasts(panel, forecaster, monday))
    return pl.concat(ours).join(hub, on=["forecast_date", "horizon", "region"], how="left")


def show_later_weeks(rows: pl.DataFrame) -> None:
    later = rows.filter(pl.col("horizon") > 4).drop_nulls("reported")
    covered = pl.col("reported").is_between(pl.col("lower"), pl.col("upper")).mean()
    scores = later.select(covered, ours=_interval_score(""), flat=_interval_score("flat "))
    table(["Weeks 5 to 12: 90% coverage", "Interval score", "A flat line's"], scores.rows())


def show(rows: pl.DataFrame) -> None:
    show_later_weeks(rows)
    rows, actual = rows.drop_nulls("actual"), pl.col("actual")
    errors = [
        (pl.col(name) - actual).abs().mean().alias(name)
        for name in ("ours", "ensemble", "baseline")
    ]
    scores = [*errors, actual.is_between(pl.col("lower"), pl.col("upper")).mean().alias("covered")]
    month = pl.col("forecast_date").dt.strftime("%Y-%m").alias("part")
    weeks = pl.format("week {}", pl.col("horizon")).alias("part")
    parts = [
        rows.group_by(key).agg(scores).sort("part")
        for key in (month, weeks, pl.lit("all").alias("part"))
    ]
    summary = pl.concat(parts).with_columns(
        (pl.col("ours") / pl.col(other)).alias(f"over {other}")
        for other in ("ensemble", "baseline")
    )
    header = ["Forecasts", "MAE", "Hub ensemble", "Hub baseline", "90% coverage"]
    table([*header, "/ ensemble", "/ baseline"], summary.rows())


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--method", default="cagode")
    parser.add_argument("--changes", type=json.loads, default={}, help="to the configuration, JSON")
    given = parser.parse_args()
    show(scored(us_panel(), lambda panel: fitted(panel, given.method, given.changes)))


if __name__ == "__main__":
    main()
