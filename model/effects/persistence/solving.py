"""Scenarios from one history: the baseline, moved by what the edits change in each exposure."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import torch
from jaxtyping import Float
from torch import Tensor

from model.compute.device import sent
from model.compute.stack import Stack
from model.core.axes import Calendar, Index
from model.core.forecaster import Alternative
from model.effects.assumptions import assumed_log_ratio
from model.effects.base import BaselineView, Effects, Scenarios, Solved
from model.effects.persistence.design import Design
from model.effects.persistence.fit import Posterior, condition
from model.effects.persistence.record import Record
from model.effects.persistence.stepping import Doses
from model.effects.rules import Controller

MOST_LOG_RATIO = 10.0
"""A factor of 22,000. Only the tail of an effect that the data never showed gets so far."""


class Levels(Effects):
    def __init__(self, design: Design, posteriors: Sequence[Posterior]) -> None:
        self.design, self.spec, self._posteriors = design, design.spec, posteriors

    @cached_property
    def _conditioned(self) -> list[tuple[Record, np.ndarray]]:
        pairs = zip(self.spec.outcome_types, self._posteriors, strict=True)
        return [condition(self.design, outcome, posterior) for outcome, posterior in pairs]

    def record(self, outcome: int) -> Record:
        return self._conditioned[outcome][0]

    def unit(self, outcome: int) -> float:
        return float(self._posteriors[outcome].unit)

    def curves(
        self, exposure: int, regions: Index
    ) -> Float[np.ndarray, "outcome region term draw"]:
        """On the scale of each outcome's link."""
        design, curves = self.design, []
        for posterior, (_, own) in zip(self._posteriors, self._conditioned, strict=True):
            coefficients = posterior.coefficients[None, design.blocks[exposure].place]
            if exposure < len(self.spec.policies):
                coefficients = coefficients + posterior.own[exposure] @ own[regions, exposure]
            curve = posterior.unit * design.roots[exposure] @ coefficients
            curves.append(np.broadcast_to(curve, (len(regions), *curve.shape[1:])))
        sign = self.spec.signs[design.exposures.sources[exposure, 0]]
        stacked = np.stack(curves)
        return np.where(sign * stacked < 0, 0, stacked).astype(np.float32)

    def difference(
        self, before: Calendar, after: Calendar, first: int
    ) -> Float[np.ndarray, "outcome step region draw"]:
        """What going from one calendar to another does, on the links' scales, from step `first`."""
        basis, exposures, spec = self.design.basis, self.design.exposures, self.spec
        shape = (len(spec.outcome_types), len(before) - first, before.shape[1], spec.draws)
        total, read = np.zeros(shape, np.float32), max(0, first - basis.memory)
        before, after = before[read:], after[read:]
        for exposure in exposures.involving(np.flatnonzero((before != after).any((0, 1)))):
            doses = np.stack([exposures.dose(exposure, one) for one in (before, after)])
            regions = np.flatnonzero((doses[0] != doses[1]).any(1))
            old, new = basis.columns(doses[:, regions])[:, :, first - read :]
            total[:, :, regions] += ((new - old) @ self.curves(exposure, regions)).swapaxes(1, 2)
        return total

    def moved(self, baseline: Tensor, shift: Tensor) -> Tensor:
        """Both have outcomes on their first axis."""
        return torch.stack(
            [
                was * by.clamp(-MOST_LOG_RATIO, MOST_LOG_RATIO).exp()
                if outcome.link == "log"
                # What is counted does not fall below zero, unless the record does.
                else (was + by if outcome.signed else (was + by).maximum(was.clamp(max=0)))
                for outcome, was, by in zip(self.spec.outcome_types, baseline, shift, strict=True)
            ]
        )

    def scenarios(self, stack: Stack, baseline: Solved, world: BaselineView) -> Scenarios:
        history, spec, device = self.design.panel, self.spec, baseline.device
        assumed = assumed_log_ratio(stack, len(history.regions), spec, device)
        factor = baseline.new_ones(stack.days, 1, 1, 1) if assumed is None else assumed.exp()
        if stack.alternatives[0].rules:
            return self._closed_loop(stack.alternatives[0], baseline, factor, world)
        shift, held = np.zeros((*baseline.shape[:-1], spec.draws), np.float32), history.held
        for place, one in enumerate(stack.alternatives):
            moved = self.difference(held(one.stop), one.calendar(history), one.first)
            shift[:, : one.stop - one.first, place] = moved
        return Scenarios(self.moved(baseline, sent(shift, device)).mul_(factor))

    def _closed_loop(
        self, one: Alternative, baseline: Solved, factor: Tensor, world: BaselineView
    ) -> Scenarios:
        """Each step's policies are decided from the scenario so far, in every draw."""
        history, draws, exposures = self.design.panel, self.spec.draws, self.design.exposures
        held, edited = history.held(one.stop), one.calendar(history)
        controllers = [Controller(one, k, history, world, draws) for k in range(len(one.rules))]
        touched = exposures.involving(np.r_[one.changes.policy, [r.policy for r in one.rules]])
        everywhere, steps = np.arange(len(history.regions)), one.stop - one.first
        curves = {k: self.curves(k, everywhere) for k in touched}
        # The baseline's calendar rides along as one more draw, so that equal doses cancel exactly.
        doses = {
            k: Doses(self.design.basis, exposures.dose(k, held[: one.first]), steps, draws + 1)
            for k in touched
        }
        values, in_force = [], []
        for day, step in enumerate(range(one.first, one.stop)):
            calendars = np.concatenate([edited[step, None].repeat(draws, 0), held[step, None]])
            in_force.append(torch.stack([controller.decide() for controller in controllers]))
            for controller, on in zip(controllers, in_force[-1].cpu().numpy(), strict=True):
                governed = controller.governed[day, :, 0].cpu().numpy()
                level = controller.rule.level * on[governed].T
                calendars[:-1, governed, controller.rule.policy] = level
            shift = np.zeros((len(baseline), len(everywhere), draws), np.float32)
            for k in touched:
                terms = doses[k].advance(exposures.dose(k, calendars))
                shift += np.einsum("rdt,ortd->ord", terms[:, :-1] - terms[:, -1:], curves[k])
            moved = self.moved(baseline[:, day, 0], sent(shift, baseline.device))
            values.append(moved * factor[day, 0])
            for controller in controllers:
                controller.report(values[-1][controller.rule.outcome])
        return Scenarios(torch.stack(values, 1)[:, :, None], torch.stack(in_force, 1).float())
