"""What all methods share: a scenario is the baseline times a ratio, and the baseline is the same
whatever the edits, being observed up to `as_of` and forecast from there."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import torch
from cachetools import LRUCache
from jaxtyping import Float
from torch import Tensor, nn

from model.axes import Calendar, Draws
from model.data.panel import Panel
from model.errors import NonFinite
from model.forecaster import Rollout
from model.learning.loop import fit_members
from model.learning.run import Run
from model.learning.windows import Windows
from model.methods.spread import Spread
from model.networks.batch import Network
from model.series import filled
from model.spec import Spec

LARGEST = 1e18
"""The cap on a day where the population is unknown."""
CALIBRATION_WINDOWS = 16


@dataclass(eq=False)
class Context:
    """Work that depends on the history alone."""

    history: Panel
    spec: Spec
    centre: Float[np.ndarray, "day region outcome"]
    """The longest forecast made so far, before noise."""
    forecast: Draws | None = None
    kept: LRUCache[Any, Any] = field(default_factory=lambda: LRUCache(64))
    """For a method's own use."""

    @cached_property
    def reported(self) -> Float[np.ndarray, "day region outcome"]:
        return self.history.series(self.spec.outcomes)

    @cached_property
    def observed(self) -> Draws:
        whole = filled(self.reported, self.spec.period)
        return np.ascontiguousarray(whole.transpose(2, 0, 1))[..., None]

    @cached_property
    def cap(self) -> Float[np.ndarray, "region 1"]:
        population = self.history.population
        return np.where(population > 0, population, LARGEST).astype(np.float32)[:, None]


class Method(nn.Module, ABC):
    """An ensemble of networks as a `Forecaster`. It serves one thread at a time."""

    def __init__(self, spec: Spec, members: Sequence[Network], horizon: int) -> None:
        """`horizon` is the steps ahead that the members are trained for."""
        super().__init__()
        self.spec, self.horizon, self.members = spec, horizon, tuple(members)
        self.networks = nn.ModuleList(members)
        self.spread = Spread(spec, max(1, horizon // spec.period))
        self._contexts: LRUCache[Panel, Context] = LRUCache(4)

    @property
    def outcomes(self) -> tuple[str, ...]:
        return self.spec.outcomes

    @abstractmethod
    def training_windows(self, panel: Panel) -> Windows: ...

    @abstractmethod
    def forecast(self, context: Context, steps: int) -> Float[Tensor, "day region outcome"]:
        """The central forecast, with policies held."""

    @abstractmethod
    def log_ratio(
        self, context: Context, baseline: Calendar, edited: Calendar, first: int
    ) -> Float[Tensor, "outcome day region draw"]:
        """Of scenario to baseline, from the `first` changed day to the calendars' end.

        The caller overwrites it.
        """

    def fit(self, panel: Panel, run: Run, warm: bool) -> None:
        """Train from the present weights, for fewer steps when they are `warm`."""
        self._contexts.clear()
        fit_members(self.members, self.training_windows(panel), run, warm)
        with run.part("intervals", 0.1):
            self._calibrate(panel, run)

    def _calibrate(self, panel: Panel, run: Run) -> None:
        panel = panel.first_systems(200)
        horizon = self.spread.sd.shape[1] * self.spec.period
        count = max(2, min(CALIBRATION_WINDOWS, 8_000 // len(panel.regions)))
        latest = max(self.spec.history_steps, panel.steps - horizon)
        earliest = max(self.spec.history_steps, latest - panel.steps_in(126))
        origins = np.linspace(latest, earliest, 2 if self.spec.quick else count).astype(int)
        values = panel.series(self.outcomes)
        values = np.concatenate([values, np.full((horizon, *values.shape[1:]), np.nan)])
        windows = []
        for origin in np.unique(origins).tolist():
            run.tick()
            guess = self.predict(panel.head(origin), panel.held(origin + horizon))
            windows.append((values[:origin], guess, values[origin : origin + horizon]))
        self.spread.calibrate(windows)
        self._contexts.clear()

    @torch.no_grad()
    def predict(
        self, history: Panel, calendar: Calendar
    ) -> Float[np.ndarray, "day region outcome"]:
        """The days after `history` under a calendar: the central path, without reporting noise."""
        context, steps = self.context(history), history.steps
        path = self.centre(context, len(calendar) - steps).astype(np.float64)
        baseline = history.held(len(calendar))
        if (calendar[steps:] != baseline[steps:]).any():
            ratio = self.log_ratio(context, baseline, calendar, steps).mean(-1)
            path = path * np.exp(ratio.permute(1, 2, 0).cpu().numpy())
        capped: np.ndarray = np.minimum(path, context.cap)
        return capped

    def context(self, history: Panel) -> Context:
        if history not in self._contexts:
            nothing = np.zeros((0, len(history.regions), len(self.outcomes)), np.float32)
            self._contexts[history] = Context(history, self.spec, nothing)
        return self._contexts[history]

    def centre(self, context: Context, steps: int) -> Float[np.ndarray, "day region outcome"]:
        if len(context.centre) < steps:
            forecast = self.forecast(context, -(-steps // self.horizon) * self.horizon)
            context.centre = np.clip(forecast.cpu().numpy(), 1e-30, context.cap)
        return context.centre[:steps]

    def _baseline(self, context: Context, start: int, end: int) -> Draws:
        history = context.history
        observed = context.observed[:, start:end]
        if end <= history.steps:
            return observed
        steps = end - history.steps
        if context.forecast is None or context.forecast.shape[1] < steps:
            centre = self.centre(context, steps).transpose(2, 0, 1)[..., None]
            draws = self.spread.noise(context.reported, history.system_index, steps)
            np.multiply(np.exp(draws, out=draws), centre, out=draws)
            context.forecast = np.minimum(draws, context.cap, out=draws)
        forecast = context.forecast[:, max(0, start - history.steps) : steps]
        if start >= history.steps:
            return forecast
        return np.concatenate([observed.repeat(self.spec.draws, -1), forecast], axis=1)

    @torch.no_grad()
    def roll_out(
        self, history: Panel, calendars: Iterable[Calendar], start: int
    ) -> Iterator[Rollout]:
        context, held = self.context(history), history.calendar[:0]
        for calendar in calendars:
            if len(held) != len(calendar):
                held = history.held(len(calendar))
                baseline = _finite(self._baseline(context, start, len(calendar)))
                # A reported day above the population is kept as it is.
                cap = torch.from_numpy(np.maximum(context.cap, baseline.max(-1, keepdims=True)))
            differs = (calendar != held).any(axis=(1, 2))
            if not differs.any():
                yield Rollout(baseline, baseline)
                continue
            first = int(differs.argmax())
            ratio = self.log_ratio(context, held, calendar, first)[:, max(0, start - first) :]
            if first > start:
                ratio = nn.functional.pad(ratio, (0, 0, 0, 0, first - start, 0))
            scenario = ratio.exp_().cpu().mul_(torch.from_numpy(baseline)).clamp_(-cap, cap)
            yield Rollout(baseline, _finite(scenario.numpy()))


def _finite(draws: Draws) -> Draws:
    if not np.isfinite(draws.sum()):
        raise NonFinite(
            "The rollout did not stay finite. Try a shorter window or smaller edits, or retrain."
        )
    return draws
