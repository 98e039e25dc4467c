"""Effects as the difference between two runs of the networks that also forecast."""

import numpy as np
import torch
from cachetools import LRUCache
from jaxtyping import Float
from torch import Tensor

from model.compute.device import sent
from model.compute.randomness import stratified_normal
from model.compute.run import Run
from model.compute.stack import Stack
from model.core.errors import InvalidInput
from model.core.forecaster import Alternative
from model.core.panel import Panel
from model.core.series import blocks_of, fading_sum, mean_of
from model.effects.base import (
    BaselineView,
    Diagnosis,
    EffectModel,
    Effects,
    Scenarios,
    Solved,
    Verdict,
)
from model.networks.common.batch import Batch
from model.networks.common.ensemble import Ensemble, Runs
from model.networks.common.windows import Windows

MOST_LOG_RATIO = 60
"""Its exponential still fits in a float32."""
LASTING_PERIODS = 8
"""An error in an effect builds up for about so long, and then feedback holds it."""


class Differences(EffectModel):
    """The networks are the baseline's, which trains them.

    Their runs differ far less than their effects err. So each draw also gets an error in each
    policy's effect on growth, whose size is a `share` of the data's own swings in growth.
    """

    error: Tensor

    def __init__(self, ensemble: Ensemble, share: float) -> None:
        super().__init__(ensemble.spec)
        self.ensemble, self._share = ensemble, share
        self.register_buffer("error", torch.zeros(()))

    def fit(self, panel: Panel, run: Run, warm: bool) -> None:
        period = self.spec.period
        level = mean_of(blocks_of(panel.series(self.spec.outcomes[:1]), period), 1)
        swings = np.abs(np.diff(np.log(np.where(level > 0, level, np.nan)), axis=0))
        self.error.fill_(self._share * np.nan_to_num(np.nanmedian(swings)) / period)

    def diagnose(self, panel: Panel, shuffles: int, run: Run) -> Diagnosis:
        text = (
            f"{self.spec.method} has no placebo checks, and the width of its intervals was set on "
            "simulated epidemics."
        )
        return Diagnosis({policy: [Verdict("weak", text)] for policy in self.spec.policies})

    def _view(self, history: Panel) -> Effects:
        return _Runs(self, history)


class _Runs(Effects):
    def __init__(self, model: Differences, history: Panel) -> None:
        self._ensemble, self._history, spec = model.ensemble, history, model.spec
        self._windows = Windows.of(history, spec, model.ensemble.members[0])
        self._held: LRUCache[tuple[int, int], tuple[Batch, Runs]] = LRUCache(16)
        normal = stratified_normal(np.random.default_rng(spec.seed), len(spec.policies), spec.draws)
        self._errors = model.error * sent(normal, model.device)

    def _log_ratio(self, alternative: Alternative) -> Float[Tensor, "outcome day region draw"]:
        ensemble, history, first = self._ensemble, self._history, alternative.first
        origin, spec = min(first, history.steps), ensemble.spec
        held, calendar = history.held(alternative.stop), alternative.calendar(history)
        if (key := (origin, alternative.stop)) not in self._held:
            batch = self._windows.under(self._windows.at(origin, alternative.stop - origin), held)
            self._held[key] = batch, ensemble.log_runs(batch)
        batch, unedited = self._held[key]
        edited = ensemble.log_runs(self._windows.under(batch, calendar))
        exposure = fading_sum(
            spec.relative(calendar - held)[first:], 1 - 1 / (LASTING_PERIODS * spec.period)
        )
        exposure = np.pad(exposure, ((spec.period, 0), (0, 0), (0, 0)))[: len(exposure)]
        error = sent(exposure, edited.device) @ self._errors
        return ensemble.drawn((edited - unedited)[:, first - origin :]) + error

    def scenarios(self, stack: Stack, baseline: Solved, world: BaselineView) -> Scenarios:
        ratio = baseline.new_zeros(*baseline.shape[:-1], self._errors.shape[1])
        for place, one in enumerate(stack.alternatives):
            if one.assumptions or one.rules:
                raise InvalidInput("Only a `cagode` model can answer `assume` and `rule`.", "edits")
            if days := one.stop - one.first:
                ratio[:, :days, place] = self._log_ratio(one)
        return Scenarios(ratio.clamp_(-MOST_LOG_RATIO, MOST_LOG_RATIO).exp_().mul_(baseline))
