"""What every baseline offers: the record up to `as_of`, and draws of a forecast after it."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
import torch
from cachetools import LRUCache
from jaxtyping import Float, Int
from torch import Tensor

from model.baselines.reported import Reported
from model.compute.device import sent
from model.compute.part import Part
from model.compute.run import Run
from model.core.axes import Calendar, Values
from model.core.panel import Panel
from model.core.spec import Spec

LARGEST = 1e18
"""The ceiling where there is none. Sums of many such numbers still fit in a float32."""

Predict = Callable[[Panel, Calendar], Values]
"""From a history to the central path after it, under a calendar that may go on switching."""


class Forecast(ABC):
    """A baseline, given one history. It is forecast as far as it has been asked for."""

    def __init__(self, history: Panel, spec: Spec, device: torch.device, horizon: int) -> None:
        """Forecasts are made in whole multiples of `horizon` steps."""
        self.history, self.spec, self.device, self._horizon = history, spec, device, horizon
        people = np.array([outcome.people for outcome in spec.outcome_types])
        bounded = people[:, None] & (history.population > 0)
        self.ceiling: Float[np.ndarray, "outcome region"] = np.where(
            bounded, history.population, LARGEST
        ).astype(np.float32)
        self._centre: Values = history.values[:0]
        self._ahead: Float[Tensor, "outcome day region draw"] | None = None
        self._sums: LRUCache[bytes, Float[np.ndarray, "day outcome draw"]] = LRUCache(8)

    @abstractmethod
    def _central(self, steps: int) -> Float[Tensor, "day region outcome"]:
        """With policies held. Asking for more steps leaves the first as they were."""

    @abstractmethod
    def _draws(self, steps: int) -> Float[Tensor, "outcome day region draw"]:
        """The same with its error."""

    def flows(self, origin: int) -> Float[Tensor, "region slot"] | None:
        """The strongest inflows that are expected from a day on, where they are forecast."""
        return None

    def centre(self, steps: int) -> Values:
        if len(self._centre) < steps or not len(self._centre):
            path = self._central(self._whole(steps)).cpu().numpy()
            self._centre = np.minimum(path, self.ceiling.T)
        return self._centre[:steps]

    def at(self, days: Int[np.ndarray, "*at"]) -> Float[Tensor, "outcome *at region draw"]:
        """With a single draw if every value was reported."""
        day, known = days.ravel(), self.history.steps
        past = np.flatnonzero(day < known)
        values = self.reported.at(day[past])
        if len(past) < len(day):
            ahead = self._drawn(int(day.max()) + 1 - known)
            ahead = ahead.index_select(1, sent(np.maximum(day - known, 0), self.device))
            values = values.expand(-1, -1, -1, self.spec.draws)
            values = ahead.index_copy_(1, sent(past, self.device), values)
        return values.view(len(values), *days.shape, *values.shape[2:])

    def sums(
        self, stop: int, weights: Float[np.ndarray, "outcome region"]
    ) -> Float[np.ndarray, "day outcome draw"]:
        """Over regions, for at least the days before `stop`. Sums of counts are exact."""
        if len(self._sums.get(key := weights.tobytes(), ())) < stop:
            parts = [self.reported.sums(weights)]
            if stop > self.history.steps:
                weighted = self._drawn(stop - self.history.steps) * sent(
                    weights[:, None, :, None].astype(np.float32), self.device
                )
                parts.append(weighted.sum(2).double().transpose(0, 1).cpu().numpy())
            self._sums[key] = np.concatenate(parts)
        return self._sums[key]

    @cached_property
    def reported(self) -> Reported:
        return Reported(self.history, self.spec, self.ceiling, self.device)

    def _whole(self, steps: int) -> int:
        return -(-max(steps, 1) // self._horizon) * self._horizon

    def _drawn(self, steps: int) -> Float[Tensor, "outcome day region draw"]:
        if self._ahead is None or self._ahead.shape[1] < steps:
            # Let go first, since the two together could double the memory that a worker needs.
            self._ahead = None
            ceiling = sent(self.ceiling[:, None, :, None], self.device)
            self._ahead = self._draws(self._whole(steps)).clamp_(max=ceiling)
        return self._ahead


class Baseline(Part[Forecast]):
    def settings(self) -> dict[str, Any]:
        """A checkpoint keeps them as `Spec.changes`, so that new defaults leave it as it is."""
        return {}

    @abstractmethod
    def fit(self, panel: Panel, run: Run, warm: bool, predict: Predict) -> None:
        """After the effect model's fit. `predict` is the whole method's, to measure its error."""
