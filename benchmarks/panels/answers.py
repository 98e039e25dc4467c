"""Asking the product about a panel, as a training and a `remove` would."""

from datetime import date

import numpy as np

from benchmarks.panels.laws import Law
from model.compute.run import Run
from model.core.forecaster import roll_out_calendar
from model.core.grid import TimeGrid
from model.core.options import TrainingOptions
from model.core.panel import Flows, Panel
from model.core.spans import Spans
from model.methods.registry import build
from model.training.plan import spec_of


def panel_of(law: Law) -> Panel:
    grid, regions = TimeGrid("year", date(1970, 12, 31)), law.on.shape[1]
    return Panel(
        first=grid.first,
        step=grid.step,
        regions=tuple(map(str, range(regions))),
        columns=("outcome",),
        values=law.values[..., None].astype(np.float32),
        policies=("law",),
        spans=Spans.of(law.on[..., None]).in_days(grid),
        flows=Flows.none(),
        population=np.full(regions, np.nan, np.float32),
        trait_names=(),
        traits=np.zeros((regions, 0), np.float32),
        kinds={"outcome": "rate"},
    )


def effects(panel: Panel) -> np.ndarray:
    """[step, region, draw]: what the first policy did to the first column. The dynamics and the
    link are the training's own choice. The forecast is not fitted, since the past needs none."""
    method = build(spec_of(panel, TrainingOptions(outcomes=panel.columns[:1])))
    method.effects.fit(panel, Run(), warm=False)
    calendar = panel.calendar.copy()
    calendar[..., 0] = 0
    rollout = roll_out_calendar(method, panel, calendar, 0)
    return (rollout.baseline - rollout.scenario)[0].astype(np.float64)
