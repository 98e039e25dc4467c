"""Baselines that an ensemble of networks forecasts, with an error measured on past windows."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import numpy as np
from torch import Tensor, nn

from model.baselines.base import Baseline, Forecast, Predict
from model.baselines.forecast_error import ForecastError
from model.compute.device import sent
from model.compute.run import Run
from model.core.panel import Panel
from model.core.spec import Spec
from model.networks.common.batch import Network
from model.networks.common.ensemble import Ensemble
from model.networks.common.loop import fit_members
from model.networks.common.windows import Windows

MOST_WINDOWS, FEWEST_WINDOWS = 12, 2
MEASURED_FORECASTS = 6_000
"""Windows times regions: enough to tell how often one in ten is missed."""
MEASURED_DAYS = 126
"""Errors are measured on recent months, since the first days of an outbreak are unlike the rest."""
MEASURED_REGIONS = 200
"""Of a larger cohort."""


class NetworkBaseline(Baseline):
    def __init__(self, spec: Spec, members: Sequence[Network], horizon: int) -> None:
        """`horizon` is the steps ahead that the members are trained for."""
        super().__init__(spec)
        self.members, self.horizon = tuple(members), horizon
        self.networks = nn.ModuleList(members)
        self.error = ForecastError(spec, max(1, horizon // spec.period))

    def settings(self) -> dict[str, Any]:
        return asdict(self.members[0].config)

    @abstractmethod
    def training_windows(self, panel: Panel) -> Windows: ...

    def fit(self, panel: Panel, run: Run, warm: bool, predict: Predict) -> None:
        fit_members(self.members, self.training_windows(panel), run, warm)
        self.forget()
        with run.part("intervals", 0.1):
            self._calibrate(panel.first_systems(MEASURED_REGIONS), run, predict)

    def _calibrate(self, panel: Panel, run: Run, predict: Predict) -> None:
        spec = self.spec
        horizon = self.error.sd.shape[1] * spec.period
        count = min(MOST_WINDOWS, MEASURED_FORECASTS // len(panel.regions))
        latest = max(spec.history_steps, panel.steps - horizon)
        earliest = max(spec.history_steps, latest - panel.steps_in(MEASURED_DAYS))
        origins = np.linspace(latest, earliest, max(count, FEWEST_WINDOWS)).astype(int)
        values = panel.series(spec.outcomes)
        values = np.concatenate([values, np.full((horizon, *values.shape[1:]), np.nan)])
        windows = []
        for origin in np.unique(origins).tolist():
            run.tick()
            guess = predict(panel.head(origin), panel.held(origin + horizon))
            windows.append((values[:origin], guess, values[origin : origin + horizon]))
        self.error.calibrate(windows)


class NetworkForecast(Forecast):
    def __init__(self, baseline: NetworkBaseline, history: Panel) -> None:
        super().__init__(history, baseline.spec, baseline.device, baseline.horizon)
        self._error = baseline.error

    def _draws(self, steps: int) -> Tensor:
        centre = sent(self.centre(steps).transpose(2, 0, 1)[..., None], self.device)
        past = self.history.series(self.spec.outcomes)
        noise = self._error.noise(past, self.history.system_index, steps)
        return noise.exp_().mul_(centre * self.reported.unknown_start())


class EnsembleBaseline(NetworkBaseline):
    """The networks' own run under the held calendar."""

    def __init__(self, ensemble: Ensemble) -> None:
        super().__init__(ensemble.spec, ensemble.members, ensemble.members[0].horizon)
        self.ensemble = ensemble

    def training_windows(self, panel: Panel) -> Windows:
        return self.ensemble.training_windows(panel)

    def _view(self, history: Panel) -> Forecast:
        return _HeldRun(self, history)


class _HeldRun(NetworkForecast):
    def __init__(self, baseline: EnsembleBaseline, history: Panel) -> None:
        super().__init__(baseline, history)
        self._ensemble = baseline.ensemble

    def _central(self, steps: int) -> Tensor:
        history = self.history
        windows = Windows.of(history, self.spec, self._ensemble.members[0])
        batch = windows.under(windows.at(history.steps, steps), history.held(history.steps + steps))
        return self._ensemble.centre(batch).permute(1, 2, 0).clamp(min=1e-30)
