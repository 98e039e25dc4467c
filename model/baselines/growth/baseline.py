"""CAG-ODE networks that forecast what the effect model leaves unexplained, and the edges."""

from dataclasses import replace
from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from model.baselines.growth.scale import GrowthScale
from model.baselines.networks import NetworkBaseline, NetworkForecast
from model.core.grid import days_solved
from model.core.panel import Panel
from model.core.series import fading_sum, level_of, sizes_of
from model.effects.contagion.model import Contagion
from model.networks.cagode.config import config_of
from model.networks.cagode.network import CagOde
from model.networks.common.batch import Batch
from model.networks.common.layers import in_periods
from model.networks.common.windows import Windows


class GrowthBaseline(NetworkBaseline):
    def __init__(self, effects: Contagion) -> None:
        spec = effects.spec
        config = config_of(spec)
        self.ensemble = [
            CagOde(spec, config, GrowthScale(spec, config, effects.mechanism))
            for _ in range(config.members)
        ]
        super().__init__(spec, self.ensemble, config.horizon // days_solved(spec.step))
        # A method, so that the effect model does not become a part of this module too.
        self.solver = effects.solver

    def training_windows(self, panel: Panel) -> Windows:
        forecast = self._view(panel)
        predictor = forecast.solver.predictor.mean(0, forecast.solver.daily.steps).cpu().numpy()
        return replace(forecast.windows, known=forecast.windows.known | {"predictor": predictor})

    def _view(self, history: Panel) -> "GrowthForecast":
        return GrowthForecast(self, history)


class GrowthForecast(NetworkForecast):
    def __init__(self, baseline: GrowthBaseline, history: Panel) -> None:
        super().__init__(baseline, history)
        self._ensemble, self.solver = baseline.ensemble, baseline.solver(history)

    @cached_property
    def windows(self) -> Windows:
        """By day, with the past outcomes that have not waned yet."""
        daily, fitted = self.solver.daily, self.solver.mechanism.primary
        per_head = level_of(daily.series(self.spec.outcomes[:1])[..., 0], 1) / sizes_of(daily)
        depleted = fading_sum(per_head, np.exp(-1 / float(fitted.values["waning_days"])))
        windows = Windows.of(daily, self.spec, self._ensemble[0])
        return replace(windows, known={"depleted": depleted.astype(np.float32)})

    def _batch(self, origin: int, days: int) -> Batch:
        batch = self.windows.at(origin, days)
        day = np.maximum(np.arange(origin - batch.history, origin + days), 0)
        predictor = self.solver.predictor.mean(day[0], day[-1] + 1)
        predictor = torch.cat([predictor[:1].expand(len(day) - len(predictor), -1), predictor])
        return replace(batch, known=batch.known | {"predictor": predictor.T})

    def _central(self, steps: int) -> Tensor:
        days = days_solved(self.spec.step)
        batch = self._batch(self.solver.daily.steps, steps * days)
        paths = torch.stack([member.predict(batch, None) for member in self._ensemble])
        return in_periods(paths.log().mean(0).exp(), days).mean(2).transpose(0, 1).clamp(min=1e-30)

    def flows(self, origin: int) -> Tensor:
        network = self._ensemble[0]
        return network.predict_flows(self._batch(origin, network.horizon)).mean(1)
