"""What all methods share: training an ensemble, and answering from its outlook on a history."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import torch
from cachetools import LRUCache
from jaxtyping import Float
from torch import nn

from model.baselines.forecast_error import Spread
from model.compute.device import numbers_at_once, sent
from model.compute.run import Run
from model.compute.stack import Stack, stacks
from model.core.axes import Calendar, Draws
from model.core.errors import NonFinite
from model.core.forecaster import DIVERGED, Alternative, Rollout, Totals
from model.core.panel import Panel
from model.core.spec import Spec
from model.methods.outlook import Outlook
from model.networks.common.batch import Network
from model.networks.common.loop import fit_members
from model.networks.common.windows import Windows

CALIBRATION_WINDOWS = 16
MOST_RETURNED = 2**24
"""Numbers in a stack whose every draw goes back to the host, which may have less memory."""


class Method(nn.Module, ABC):
    """An ensemble of networks as a `Forecaster`. It serves one thread at a time."""

    def __init__(self, spec: Spec, members: Sequence[Network], horizon: int) -> None:
        """`horizon` is the steps ahead that the members are trained for."""
        super().__init__()
        self.spec, self.horizon, self.members = spec, horizon, tuple(members)
        self.networks = nn.ModuleList(members)
        self.spread = Spread(spec, max(1, horizon // spec.period))
        self._outlooks: LRUCache[Panel, Outlook] = LRUCache(4)

    @property
    def outcomes(self) -> tuple[str, ...]:
        return self.spec.outcomes

    @property
    def device(self) -> torch.device:
        return self.spread.sd.device

    @abstractmethod
    def training_windows(self, panel: Panel) -> Windows: ...

    @abstractmethod
    def new_outlook(self, history: Panel) -> Outlook: ...

    def outlook(self, history: Panel) -> Outlook:
        if history not in self._outlooks:
            self._outlooks[history] = self.new_outlook(history)
        return self._outlooks[history]

    def fit(self, panel: Panel, run: Run, warm: bool) -> None:
        """Train from the present weights, for fewer steps when they are `warm`."""
        self._outlooks.clear()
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
        self._outlooks.clear()

    @torch.no_grad()
    def predict(
        self, history: Panel, calendar: Calendar
    ) -> Float[np.ndarray, "day region outcome"]:
        """The central path after `history`, under a calendar that differs only from then on."""
        outlook, steps = self.outlook(history), history.steps
        path = outlook.centre(len(calendar) - steps).astype(np.float64)
        stack = Stack([Alternative.of(history, calendar, steps)])
        if stack.days:
            ratio = outlook.log_ratio(stack)[:, :, 0].mean(-1).permute(1, 2, 0)
            path[-stack.days :] *= np.exp(ratio.cpu().numpy())
        capped: np.ndarray = np.minimum(path, outlook.cap)
        return capped

    def _stacks(
        self, history: Panel, alternatives: Iterable[Alternative], numbers: int
    ) -> Iterator[Stack]:
        # The terms of a policy take about as much memory as four draws of an outcome.
        a_cell = len(self.outcomes) * self.spec.draws + 4 * len(self.spec.policies)
        return stacks(alternatives, numbers // (a_cell * len(history.regions)))

    @torch.no_grad()
    def roll_out(self, history: Panel, alternatives: Iterable[Alternative]) -> Iterator[Rollout]:
        outlook, numbers = self.outlook(history), min(numbers_at_once(self.device), MOST_RETURNED)
        for stack in self._stacks(history, alternatives, numbers):
            solved = [part.cpu().numpy() for part in outlook.solve(stack)]
            for place, one in enumerate(stack.alternatives):
                days = slice(max(0, one.start - one.first), one.stop - one.first)
                pair = [part[:, days, place] for part in solved]
                if one.start < one.first:
                    before = outlook.baseline(np.arange(one.start, one.first)).cpu().numpy()
                    pair = [_joined(before, part) for part in pair]
                if not np.isfinite(pair[1].sum()):
                    raise NonFinite(DIVERGED)
                yield Rollout(*pair)

    @torch.no_grad()
    def totals(self, history: Panel, alternatives: Sequence[Alternative]) -> Totals:
        outlook = self.outlook(history)
        daily = outlook.baseline_sums(max(one.stop for one in alternatives))
        # Neighbours of one length and policy waste the least on each other's days and terms.
        keys = [(one.stop - one.first, *one.changes.policy[:1].tolist()) for one in alternatives]
        order = sorted(range(len(keys)), key=keys.__getitem__)
        parts, ordered = [], (alternatives[place] for place in order)
        for stack in self._stacks(history, ordered, numbers_at_once(self.device)):
            baseline, scenario = outlook.solve(stack)
            by_region = scenario.sub_(baseline).sum(1).double()
            edited = stack.edited(len(history.regions))
            sides = sent(np.stack([edited, ~edited], 1), self.device).double()
            parts.append((sides @ by_region).expand(-1, -1, -1, self.spec.draws))
        baseline_totals = np.stack([daily[one.start : one.stop].sum(0) for one in alternatives])
        # The host waits for the device here alone.
        effects = torch.cat(parts, 1).permute(2, 1, 0, 3).cpu().numpy()
        return Totals(baseline_totals, *effects[:, np.argsort(order)])


def _joined(before: Draws, after: Draws) -> Draws:
    if not after.size:
        return before
    draws = max(before.shape[-1], after.shape[-1])
    return np.concatenate([np.broadcast_to(x, (*x.shape[:-1], draws)) for x in (before, after)], 1)
