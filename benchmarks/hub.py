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


def forecasts(panel: Panel, forecaster: Forecaster, monday: date) -> pl.DataFrame:
    sunday = panel.step_of(monday - timedelta(days=1))
    history = panel.head(sunday + 1)
    rollout = roll_out_calendar(forecaster, history, history.held(sunday + 28), sunday)
    weeks = rollout.baseline[0].reshape(4, 7, len(panel.regions), -1).sum(1)
    median, lower, upper = np.quantile(weeks, [0.5, 0.05, 0.95], axis=-1).reshape(3, -1)
    keys = {"horizon": np.repeat(np.arange(1, 5), len(panel.regions)), "region": panel.regions * 4}
    return pl.DataFrame(
        {"forecast_date": monday, **keys, "ours": median, "lower": lower, "upper": upper}
    )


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
    return hub.join(pl.concat(ours), on=["forecast_date", "horizon", "region"])


def show(rows: pl.DataFrame) -> None:
    actual = pl.col("actual")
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
