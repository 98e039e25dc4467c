"""Policies that follow a scenario's own outcome, step by step."""

from collections import deque

import numpy as np
import torch
from jaxtyping import Bool, Float
from torch import Tensor

from model.compute.device import sent
from model.core.forecaster import Alternative
from model.core.panel import Panel
from model.effects.base import BaselineView


class Controller:
    """One rule of an alternative. For each step in turn, call `decide` and then `report`."""

    def __init__(
        self, alternative: Alternative, number: int, history: Panel, world: BaselineView, draws: int
    ) -> None:
        rule = self.rule = alternative.rules[number]
        earlier = np.maximum(np.arange(-rule.memory, 0) + alternative.first, 0)
        reports = world.at(earlier)[rule.outcome].expand(-1, -1, draws)
        self._reports, device = deque(reports, rule.memory), reports.device
        self._step, regions = alternative.first, len(history.regions)

        governed = np.zeros((alternative.stop, regions, 1), bool)
        for place, other in enumerate(alternative.rules[number:]):
            if other.policy == rule.policy:
                # As with any edits, the later of two wins.
                governed[other.start : other.end + 1, other.regions] = place == 0
        self.governed: Bool[Tensor, "step region 1"] = sent(governed[alternative.first :], device)
        """From the alternative's first changed step on: where the rule replaces the calendar."""

        limits = np.zeros((2, regions, 1), np.float32)
        limits[:, rule.regions, 0] = rule.on_above, rule.off_below
        self._on_above, self._off_below = sent(limits, device)
        was_on = alternative.calendar(history)[: rule.start, :, rule.policy][::-1] != 0
        lasted = np.logical_and.accumulate(was_on).sum(0)[:, None]
        self.lasted = sent(lasted.astype(np.float32), device).expand(-1, draws)
        """For how many steps in a row the policy has been on, the one decided last included."""
        self._first = alternative.first

    def decide(self) -> Bool[Tensor, "region draw"]:
        """Where the rule has its policy on in the next step, given what was reported before it."""
        if self._step >= self.rule.start:
            recent = torch.stack(tuple(self._reports)).mean(0)
            stays = (recent >= self._off_below) | (self.lasted < self.rule.shortest)
            self.lasted = (self.lasted + 1) * stays.where(self.lasted > 0, recent > self._on_above)
        return (self.lasted > 0) & self.governed[self._step - self._first]

    def report(self, values: Float[Tensor, "region draw"]) -> None:
        """The rule's outcome in the step that was just decided."""
        self._reports.append(values)
        self._step += 1
