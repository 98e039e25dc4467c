"""A method: a baseline and an effect model, which fit, predict and check themselves as one."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import torch
from jaxtyping import Bool, Float
from torch import nn

from model.baselines.base import Baseline
from model.compute.device import numbers_at_once, sent
from model.compute.run import Run
from model.compute.stack import Stack, stacks
from model.core.axes import Calendar, Draws, Values
from model.core.errors import NonFinite
from model.core.forecaster import DIVERGED, Alternative, Rollout, Totals
from model.core.panel import Panel
from model.effects.base import Diagnosis, EffectModel, Scenarios, Solved
from model.methods.bounds import bound

MOST_RETURNED = 2**24
"""Numbers in a stack whose every draw goes back to the host, which may have less memory."""


class Method(nn.Module):
    """A `Forecaster` whose `spec` and `state_dict` are its checkpoint. One thread uses it."""

    def __init__(self, baseline: Baseline, effects: EffectModel) -> None:
        super().__init__()
        self.spec, self.baseline, self.effects = baseline.spec, baseline, effects

    @property
    def outcomes(self) -> tuple[str, ...]:
        return self.spec.outcomes

    @property
    def credited(self) -> Bool[np.ndarray, " draw"]:
        return self.effects.credited

    @property
    def device(self) -> torch.device:
        return self.baseline.device

    def fit(self, panel: Panel, run: Run, warm: bool) -> None:
        """Train from the present weights, for fewer steps when they are `warm`."""
        with run.part("effects", 0.4):
            if not run.restore(self.effects):
                self.effects.fit(panel, run, warm)
                run.keep(self.effects)
        self.effects.forget()
        with run.part("forecast", 0.6):
            self.baseline.fit(panel, run, warm, self.predict)
        self.baseline.forget()

    def diagnose(self, panel: Panel, shuffles: int, run: Run) -> Diagnosis:
        return self.effects.diagnose(panel, shuffles, run)

    @torch.no_grad()
    def predict(self, history: Panel, calendar: Calendar) -> Values:
        """The central path after `history`, under a calendar that differs only from then on."""
        world = self.baseline.given(history)
        path = world.centre(len(calendar) - history.steps).astype(np.float64)
        stack = Stack([Alternative.of(history, calendar, history.steps)])
        if stack.days:
            centre = path[-stack.days :].transpose(2, 0, 1)[:, :, None, :, None]
            baseline = sent(centre.astype(np.float32), self.device)
            solved = self.effects.given(history).scenarios(stack, baseline, world).values
            draws = solved[:, :, 0].cpu().numpy()
            for place, outcome in enumerate(self.spec.outcome_types):
                days = path[-stack.days :, :, place]
                days[:] = outcome.moved(days, draws[place])
        return np.asarray(np.minimum(path, world.ceiling.T))

    def _solve(self, history: Panel, stack: Stack) -> tuple[Solved, Scenarios]:
        """The baseline and the scenarios, which are equal on days that are not reported."""
        world = self.baseline.given(history)
        baseline = world.at(stack.day)
        if not stack.days:
            return baseline, Scenarios(baseline.clone())
        values, in_force = self.effects.given(history).scenarios(stack, baseline, world)
        values = bound(values, baseline, world)
        if not (reported := stack.reported).all():
            values = values.where(sent(reported[..., None, None], self.device), baseline)
        return baseline, Scenarios(values, in_force)

    def _stacks(
        self, history: Panel, alternatives: Iterable[Alternative], numbers: int
    ) -> Iterator[Stack]:
        # The terms of a policy take about as much memory as four draws of an outcome.
        a_cell = len(self.outcomes) * self.spec.draws + 4 * len(self.spec.policies)
        return stacks(alternatives, numbers // (a_cell * len(history.regions)))

    @torch.no_grad()
    def roll_out(self, history: Panel, alternatives: Iterable[Alternative]) -> Iterator[Rollout]:
        numbers = min(numbers_at_once(self.device), MOST_RETURNED)
        for stack in self._stacks(history, alternatives, numbers):
            baseline, (scenario, in_force) = self._solve(history, stack)
            solved = [part.cpu().numpy() for part in (baseline, scenario)]
            for place, one in enumerate(stack.alternatives):
                days = slice(max(0, one.start - one.first), one.stop - one.first)
                before, after = (part[:, days, place] for part in solved)
                if not np.isfinite(after.sum()):
                    raise NonFinite(DIVERGED)
                if unchanged := max(0, one.first - one.start):
                    same = self.baseline.given(history).at(np.arange(one.start, one.first))
                    before, after = (_joined(same.cpu().numpy(), x) for x in (before, after))
                if in_force is None:
                    yield Rollout(before, after)
                else:
                    on = nn.functional.pad(in_force[:, days], (0, 0, 0, 0, unchanged, 0))
                    yield Rollout(before, after, on.cpu().numpy())

    @torch.no_grad()
    def totals(
        self,
        history: Panel,
        alternatives: Sequence[Alternative],
        weights: Float[np.ndarray, "outcome region"] | None = None,
    ) -> Totals:
        regions = len(history.regions)
        weights = np.ones((len(self.outcomes), regions)) if weights is None else weights
        daily = self.baseline.given(history).sums(max(one.stop for one in alternatives), weights)
        # Neighbours of one length and policy waste the least on each other's days and terms.
        keys = [(one.stop - one.first, *one.changes.policy[:1].tolist()) for one in alternatives]
        order = sorted(range(len(keys)), key=keys.__getitem__)
        parts, ordered = [], (alternatives[place] for place in order)
        for stack in self._stacks(history, ordered, numbers_at_once(self.device)):
            baseline, (scenario, _) = self._solve(history, stack)
            by_region = scenario.sub_(baseline).sum(1).double()
            edited = stack.edited(regions)
            sides = np.stack([edited, ~edited], 1) * weights[:, None, None].astype(np.float64)
            parts.append((sent(sides, self.device) @ by_region).expand(-1, -1, -1, self.spec.draws))
        baseline_totals = np.stack([daily[one.start : one.stop].sum(0) for one in alternatives])
        # The host waits for the device here alone.
        effects = torch.cat(parts, 1).permute(2, 1, 0, 3).cpu().numpy()
        return Totals(baseline_totals, *effects[:, np.argsort(order)])


def _joined(before: Draws, after: Draws) -> Draws:
    if not after.size:
        return before
    draws = max(before.shape[-1], after.shape[-1])
    return np.concatenate([np.broadcast_to(x, (*x.shape[:-1], draws)) for x in (before, after)], 1)
