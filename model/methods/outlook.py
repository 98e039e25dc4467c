"""A method's view from the end of one history.

A scenario is the baseline times a ratio. The baseline is the same whatever the edits: observed up
to `as_of`, and forecast from there, as far as it has been asked for.
"""

from abc import ABC, abstractmethod
from functools import cached_property

import numpy as np
import torch
from jaxtyping import Float, Int
from torch import Tensor

from model.baselines.forecast_error import Spread
from model.compute.device import sent
from model.compute.stack import Stack
from model.core.panel import Panel
from model.core.series import filled

LARGEST = 1e18
"""The cap on a day where the population is unknown."""

Solved = Float[Tensor, "outcome day alternative region draw"]


class Outlook(ABC):
    """It keeps all the work that depends on the history alone."""

    def __init__(self, history: Panel, spread: Spread, horizon: int) -> None:
        """Forecasts are made in whole multiples of `horizon` steps."""
        self.history, self.spec, self.device = history, spread.spec, spread.sd.device
        self._spread, self._horizon = spread, horizon
        self._reported = history.series(self.spec.outcomes)
        population = np.where(history.population > 0, history.population, LARGEST)
        self.cap: Float[np.ndarray, "region 1"] = population.astype(np.float32)[:, None]
        self._centre = self._reported[:0]
        self._ahead: Float[Tensor, "outcome day region draw"] | None = None
        self._sums: Float[np.ndarray, "day outcome draw"] | None = None

    @abstractmethod
    def forecast(self, steps: int) -> Float[Tensor, "day region outcome"]:
        """The central forecast, with policies held."""

    @abstractmethod
    def log_ratio(self, stack: Stack) -> Solved:
        """Of scenario to baseline. The caller overwrites it."""

    def solve(self, stack: Stack) -> tuple[Solved, Solved]:
        """The baseline and the scenarios, which are equal on days that are not reported."""
        day, reported, known = stack.day, stack.reported, self.history.steps
        baseline = self.baseline(day)
        if not stack.days:
            return baseline, baseline
        ratio = self.log_ratio(stack)
        if not reported.all():
            ratio.masked_fill_(sent(~reported[..., None, None], self.device), 0)
        # A report above the population is kept as it is.
        observed = self.baseline(np.minimum(day, known - 1)).abs_()
        observed *= sent(day[..., None, None] < known, self.device)
        limit = observed.maximum(sent(self.cap, self.device))
        return baseline, ratio.exp_().mul_(baseline).clamp_(-limit, limit)

    def baseline(self, days: Int[np.ndarray, "*at"]) -> Float[Tensor, "outcome *at region draw"]:
        """With a single draw if all of the days were observed."""
        day, known = days.ravel(), self.history.steps
        past = np.flatnonzero(day < known)
        values = self._observed.index_select(1, sent(day[past], self.device))
        if len(past) < len(day):
            ahead = self._drawn(int(day.max()) + 1 - known)
            ahead = ahead.index_select(1, sent(np.maximum(day - known, 0), self.device))
            values = values.expand(-1, -1, -1, self.spec.draws)
            values = ahead.index_copy_(1, sent(past, self.device), values)
        return values.view(len(values), *days.shape, *values.shape[2:])

    def baseline_sums(self, stop: int) -> Float[np.ndarray, "day outcome draw"]:
        """Over all regions, for at least the days before `stop`. Sums of counts are exact."""
        if self._sums is None or len(self._sums) < stop:
            parts = [self._observed.sum(2, dtype=torch.float64).expand(-1, -1, self.spec.draws)]
            if stop > self.history.steps:
                parts.append(self._drawn(stop - self.history.steps).sum(2).double())
            self._sums = torch.cat(parts, 1).transpose(0, 1).contiguous().cpu().numpy()
        return self._sums

    def centre(self, steps: int) -> Float[np.ndarray, "day region outcome"]:
        """The forecast baseline before any noise."""
        if len(self._centre) < steps:
            path = self.forecast(self._whole(steps))
            self._centre = np.clip(path.cpu().numpy(), 1e-30, self.cap)
        return self._centre[:steps]

    def _whole(self, steps: int) -> int:
        return -(-steps // self._horizon) * self._horizon

    @cached_property
    def _observed(self) -> Float[Tensor, "outcome day region 1"]:
        whole = filled(self._reported, self.spec.period)
        return sent(whole.transpose(2, 0, 1)[..., None], self.device)

    def _drawn(self, steps: int) -> Float[Tensor, "outcome day region draw"]:
        if self._ahead is None or self._ahead.shape[1] < steps:
            # Let go first, since the two together could double the memory that a worker needs.
            self._ahead, steps = None, self._whole(steps)
            centre = sent(self.centre(steps).transpose(2, 0, 1)[..., None], self.device)
            noise = self._spread.noise(self._reported, self.history.system_index, steps)
            self._ahead = noise.exp_().mul_(centre).clamp_(max=sent(self.cap, self.device))
        return self._ahead
