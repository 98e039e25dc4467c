"""A history's calendar on the device, from which terms read their doses."""

from dataclasses import replace
from functools import partial

import numpy as np
import torch
from jaxtyping import Float, Int
from torch import Tensor

from model.compute.device import sent
from model.core.axes import Index
from model.core.grid import days_solved
from model.core.panel import Panel
from model.core.series import divide, runs_of
from model.core.spec import Spec
from model.effects.contagion.mechanism.lags import LAGS
from model.effects.contagion.mechanism.synchrony import synchrony_of
from model.effects.contagion.mechanism.terms import Doses

Days = Int[np.ndarray, "day alternative"]
Levels = Float[Tensor, "policy day alternative region"]


class Treatments:
    """By day, whatever the history's step, and for any day: after it, policies are held."""

    def __init__(self, history: Panel, spec: Spec, pairs: Tensor) -> None:
        self._send, self._pairs = partial(sent, device=pairs.device), pairs.cpu().numpy()
        self._in_pair = (np.arange(len(spec.policies))[:, None, None] == self._pairs).any(-1)
        days = days_solved(history.step)
        self._steps, self._period = history.steps * days, spec.period_days
        calendar = spec.relative(history.held(history.steps + 1)).repeat(days, 0)[: self._steps + 1]
        synchrony = np.pad(synchrony_of(calendar), ((LAGS, 0), (0, 0)), "edge")
        self.synchronised = np.asarray(synchrony.any(0))
        # Before the data, lasting policies were as on its first day, and single doses not given.
        before = calendar[:1] * (spec.period_days > 1)
        calendar = np.concatenate([before.repeat(LAGS, axis=0), calendar])
        on = (calendar != 0).sum(1)
        self.usual_synchrony = divide((synchrony * on).sum(0), on.sum(0), 0)
        """By policy, over the days on which it was in force."""
        self._level = self._send(calendar.transpose(2, 0, 1))
        self._run = self._send(runs_of(calendar != 0).transpose(2, 0, 1))
        self._synchrony = self._send(synchrony.T.astype(np.float32))[..., None]
        self.modifier: Float[Tensor, "policy member block region"] | None = None

    def _read(self, table: Tensor, day: Days, regions: Index | None = None) -> Tensor:
        """From a table by policy, day and region."""
        row = np.clip(day + LAGS, 0, table.shape[1] - 1)
        if regions is not None:
            table, row = table[:, row.min() : row.max() + 1, self._send(regions)], row - row.min()
        return torch.unflatten(table.index_select(1, self._send(row.ravel())), 1, day.shape)

    def levels(self, day: Days, regions: Index | None = None) -> Levels:
        return self._read(self._level, day, regions)

    def average(self, day: Days) -> Float[Tensor, "policy day alternative 1"]:
        return self._read(self._level.mean(-1, keepdim=True), day)

    def doses(
        self,
        day: Days,
        levels: Levels,
        policies: Index,
        fatigue_days: Tensor,
        regions: Index | None = None,
    ) -> Doses:
        """Of `policies`, where all have these `levels` on these consecutive days."""
        chosen = self._send(policies)
        level = levels.index_select(0, chosen)
        run = self._read(self._run, day[:1] - 1, regions).index_select(0, chosen).float()
        run += (run > 0) * self._send(np.maximum(day[0] - 1 - self._steps, 0))[:, None]
        count = torch.arange(len(day), device=level.device, dtype=run.dtype)[:, None, None]
        last_off = torch.where(level != 0, -1 - run, count).cummax(1).values
        pairs = np.flatnonzero(self._in_pair[policies].any(0))
        left, right = self._send(self._pairs[pairs].T)
        doses = Doses(
            policies=chosen,
            level=level[:, None],
            age=(count - 1 - last_off)[:, None],
            fatigue_days=fatigue_days,
            synchrony=self._read(self._synchrony, day).index_select(0, chosen)[:, None],
            modifier=None,
            pairs=self._send(pairs),
            together=(levels.index_select(0, left) * levels.index_select(0, right))[None],
        )
        if self.modifier is None:
            return doses
        blocks = self.modifier.shape[2]
        block = np.clip(blocks + (day - self._steps) // self._period, 0, blocks - 1)
        modifier = self.modifier.index_select(0, chosen)
        if regions is not None:
            modifier = modifier.index_select(3, self._send(regions))
        modifier = modifier.index_select(2, self._send(block.ravel()))
        return replace(doses, modifier=torch.unflatten(modifier, 2, day.shape))
