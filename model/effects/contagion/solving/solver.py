"""Scenarios as the baseline times a ratio, from one continuous solve for each alternative."""

from collections.abc import Iterator

import numpy as np
import torch
from cachetools import LRUCache
from jaxtyping import Float, Int
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from model.compute.device import numbers_at_once, sent
from model.compute.stack import Stack
from model.core.axes import Index
from model.core.graph import MIXED, graph_of
from model.core.grid import WEEK, days_solved
from model.core.panel import Panel
from model.core.series import level_of, sizes_of
from model.effects.assumptions import assumed_log_ratio
from model.effects.base import BaselineView, Effects, Scenarios, Solved
from model.effects.contagion.mechanism.dynamics import (
    MOST_LOG_RATIO,
    exp,
    followed,
    integrate,
    mixing_of,
)
from model.effects.contagion.mechanism.fitted import Mechanism
from model.effects.contagion.mechanism.hyperparameters import mixing_scale
from model.effects.contagion.mechanism.lags import LAGS, lagged
from model.effects.contagion.mechanism.treatments import Days, Treatments
from model.effects.contagion.solving.closed_loop import RuledPolicy
from model.effects.contagion.solving.predictor import Predicted, Predictor
from model.effects.rules import Controller

Edges = tuple[Int[Tensor, "*graph region slot"], Float[Tensor, "*graph region slot"]]
"""Neighbours, and the mixing with them."""
Level = Float[Tensor, "lag_then_day node"]


class Solver(Effects):
    def __init__(
        self,
        mechanism: Mechanism,
        history: Panel,
        daily: Panel,
        treatments: Treatments,
        random_effects: Float[Tensor, "region policy draw"],
    ) -> None:
        self.mechanism, self.history, self.daily = mechanism, history, daily
        self.predictor = Predictor(mechanism, treatments, random_effects)
        self._spec, self._device = mechanism.spec, random_effects.device
        self._days_a_step, self._pairs = days_solved(history.step), mechanism.pairs.cpu().numpy()
        self._feedback, self._sizes = mechanism.feedback(), sizes_of(history)
        self._unit = self._sizes * float(mechanism.primary.units["typical_rate"])
        self._edges: LRUCache[int, Edges] = LRUCache(256)
        self._levels: Float[Tensor, "day region"] | None = None

    def scenarios(self, stack: Stack, baseline: Solved, world: BaselineView) -> Scenarios:
        first, predictor = stack.first * self._days_a_step, self.predictor
        day = first + np.arange(-LAGS, stack.days * self._days_a_step)[:, None]
        level = self._level(np.clip(day, 0, stack.stop * self._days_a_step - 1), world)
        day, one = day[LAGS:], stack.alternatives[0]
        held = predictor.treatments.levels(day)
        edited = predictor.edited(stack, held)
        controllers = [
            Controller(one, number, self.history, world, self._spec.draws)
            for number in range(len(one.rules))
        ]
        for controller in controllers:
            edited[controller.rule.policy] *= ~self._by_day(controller.governed).mT
        ruled: list[RuledPolicy] = []
        for controller in controllers:
            ruled.append(RuledPolicy(predictor, controller, day, edited, self._pairs, ruled))
        policies = np.union1d(stack.changes.policy, [rule.policy for rule in one.rules]).astype(int)
        ratio = predictor.difference(day, held, edited, policies)
        self._assume(stack, ratio[0])

        solved = integrate(
            ratio[0], level[LAGS:], *self._stacked_edges(first, world), self._feedback
        )
        if ruled:
            self._close_loop(ruled, solved, ratio, level, baseline)
        else:
            for predicted, fed_back in zip(ratio[0], solved, strict=True):
                predicted.copy_(fed_back)
        # Some nodes at a time, which keeps the temporaries of a large graph in the cache.
        nodes = max(1, numbers_at_once(self._device) // ratio[0, :, 0].numel())
        for part, its_level in zip(
            torch.split(ratio, nodes, 2), torch.split(level, nodes, 1), strict=True
        ):
            for outcome in range(1, len(part)):
                self._follow(outcome, part[outcome], part[0], its_level)
        ratio = ratio.view(len(ratio), stack.days, self._days_a_step, *baseline.shape[2:4], -1)
        ratio = ratio[:, :, 0] if self._days_a_step == 1 else ratio.mean(2)
        in_force = torch.stack([torch.stack(each.on) for each in ruled]) if ruled else None
        return Scenarios(exp(ratio, out=ratio).mul_(baseline), in_force)

    def _by_day(self, steps: Tensor) -> Tensor:
        return steps.repeat_interleave(self._days_a_step, 0)

    def _assume(self, stack: Stack, predicted: Float[Tensor, "day node draw"]) -> None:
        assumed = assumed_log_ratio(stack, len(self._sizes), self._spec, self._device)
        if assumed is None:
            return
        assumed = self._by_day(assumed).flatten(1, 2)
        if self._spec.period_days > 1:
            # Each generation multiplies infections by the ratio once more.
            generations = sent(self.mechanism.generation_days(), self._device)
            compounded = (assumed.cumsum(0) / generations).flatten(1)
            assumed = lagged(self.predictor.outcome_kernel(0), compounded).view_as(assumed)
        predicted += assumed

    def _follow(self, outcome: int, own: Tensor, primary: Tensor, level: Level) -> Tensor:
        """Add to a later outcome's predictor, on its last days, what it takes from the primary."""
        kernel = self.predictor.outcome_kernel(outcome)
        taken = followed(kernel, primary, level, len(primary) - len(own))
        own.addcmul_(taken, self.mechanism.later[outcome - 1].draws["following"])
        return own.clamp_(-MOST_LOG_RATIO, MOST_LOG_RATIO)

    def _close_loop(
        self,
        ruled: list[RuledPolicy],
        solved: Iterator[Tensor],
        ratio: Predicted,
        level: Level,
        baseline: Solved,
    ) -> None:
        for step in range(baseline.shape[1]):
            days = range(step * self._days_a_step, (step + 1) * self._days_a_step)
            for day in days:
                for policy in ruled:
                    policy.advance(day, ratio)
                ratio[0, day] = next(solved)
            for policy in ruled:
                outcome, earliest = policy.controller.rule.outcome, max(0, days.start - LAGS)
                own = ratio[outcome, days.start : days.stop]
                if outcome:
                    primary, then = (
                        ratio[0, earliest : days.stop],
                        level[earliest : LAGS + days.stop],
                    )
                    own = self._follow(outcome, own.clone(), primary, then)
                policy.controller.report(baseline[outcome, step, 0] * own.mean(0).exp())

    def mixing(self, flows: Float[Tensor, "region slot"], size: Tensor) -> Tensor:
        shares, openness = mixing_of(flows, size)
        return shares * mixing_scale(self.mechanism.primary.values, openness)[:, None].float()

    def _edges_from(self, origin: int, world: BaselineView) -> Edges:
        if origin not in self._edges:
            graph = graph_of(self.daily, MIXED, origin)
            flows = sent(graph.usual, self._device)
            # Edges too weak to be forecast stay as they were.
            if flows.shape[1] > 1 and (expected := world.flows(origin)) is not None:
                flows[:, : expected.shape[1]] = expected
            mixing = self.mixing(flows, sent(self._sizes, self._device))
            self._edges[origin] = sent(graph.neighbours, self._device), mixing
        return self._edges[origin]

    def _stacked_edges(self, first: Index, world: BaselineView) -> Edges:
        # Edges change slowly, so one encoding serves every start within a week.
        weeks = np.maximum(1, np.minimum(first, self.daily.steps) // WEEK * WEEK)
        origins, which = np.unique(weeks, return_inverse=True)
        edges = [self._edges_from(origin, world) for origin in origins.tolist()]
        neighbours, mixing = (
            pad_sequence([x.T for x in parts], batch_first=True).mT[sent(which, self._device)]
            for parts in zip(*edges, strict=True)
        )
        return neighbours, mixing

    def _level(self, day: Days, world: BaselineView) -> Level:
        """The baseline's primary outcome per head, against its typical level."""
        stop = int(day.max()) + 1
        if self._levels is None or len(self._levels) < stop:
            reported = self.daily.series(self._spec.outcomes[:1])[..., 0]
            level = level_of(reported, self._spec.period_days)
            if stop > len(level):
                ahead = world.centre(-((len(level) - stop) // self._days_a_step))[..., 0]
                level = np.concatenate([level, ahead.repeat(self._days_a_step, axis=0)])
            level = np.maximum(level / self._unit, 1e-18)
            self._levels = sent(level.astype(np.float32), self._device)
        return self._levels.index_select(0, sent(day.ravel(), self._device)).view(len(day), -1)
