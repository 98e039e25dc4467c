"""What a rule adds to the linear predictor, a day at a time and in each draw."""

from dataclasses import replace

import numpy as np
import torch
from jaxtyping import Float
from torch import Tensor

from model.compute.device import sent
from model.effects.contagion.mechanism.lags import LAGS
from model.effects.contagion.mechanism.treatments import Days, Levels
from model.effects.contagion.solving.predictor import Predicted, Predictor
from model.effects.rules import Controller


class RuledPolicy:
    """The open-loop calendar has the policy off wherever the rule governs. This puts it on.

    Every term is zero where the policy is off. So a day's terms are worked out as if it were on,
    and then kept where it is. Most are the same function of each draw's coefficients, and one
    product gives them all.
    """

    def __init__(
        self,
        predictor: Predictor,
        controller: Controller,
        day: Days,
        levels: Levels,
        pairs: np.ndarray,
        earlier: list["RuledPolicy"],
    ) -> None:
        """A pair of two ruled policies is the later one's, so it needs the `earlier` rules."""
        self.controller, policy = controller, controller.rule.policy
        self._level = controller.rule.level / predictor.spec.doses[policy]
        self._days_a_step = len(day) // len(controller.governed)
        levels = levels.clone()
        levels[policy] = self._level
        self._doses = doses = predictor.doses(day, levels, np.array([policy]))
        partners = pairs[(pairs == policy).any(1)].sum(1) - policy
        self._ruled_partners = [
            (other, sent(partners == other.controller.rule.policy, levels.device)[:, None, None])
            for other in earlier
        ]
        self._own_growth = predictor.random_effects[:, policy] * self._level

        # Each outcome has a lag for the policy's own terms, and a last one serves its pairs.
        outcomes, (regions, _, draws) = len(predictor.terms), predictor.random_effects.shape
        self._varying, columns, blocks = [], [], []
        self._weights = levels.new_zeros(outcomes, LAGS, outcomes + 1)
        for outcome, kernels in enumerate(predictor.kernels):
            for term, [rows] in predictor.rows(outcome, doses).items():
                lag, kernel = (outcomes, -1) if term.of == "pair" else (outcome, policy)
                self._weights[outcome, :, lag] = kernels[kernel].flip(0)
                if term.ages or (earlier and term.of == "pair"):
                    self._varying.append((term, lag, rows[:, None]))
                else:
                    columns.append(term.exposure(doses)[0, :, :, 0])
                    blocks.append(rows.new_zeros(2, outcomes + 1, *rows.shape))
                    blocks[-1][int(term.integrated), lag] = rows
        self._design = torch.cat(columns).permute(1, 2, 0).contiguous()
        self._coefficients = torch.cat(blocks, 2).flatten(0, 1)
        self._unlagged = levels.new_empty(len(day), outcomes + 1, regions, draws)
        self._integral = torch.zeros_like(self._unlagged[0])
        self.on: list[Float[Tensor, "region draw"]] = []
        """By step: 1 where the rule has the policy on."""

    def advance(self, day: int, predicted: Predicted) -> None:
        """Add the day's share to `predicted`."""
        within = day % self._days_a_step
        if not within:
            self.on.append(self.controller.decide().float())
        design = self._design[day].expand(len(self._coefficients), -1, -1)
        step, rate = added = design.bmm(self._coefficients).view(2, *self._integral.shape)
        rate[0] += self._own_growth
        together = self._doses.together[:, :, day, 0, :, None]
        for other, is_partner in self._ruled_partners:
            together = together + is_partner * (other.on[-1] * (other._level * self._level))
        age = (self.controller.lasted - 1).relu_().mul_(self._days_a_step).add_(within)
        level = self._doses.level[:, :, day, 0, :, None]
        today = replace(self._doses, level=level, age=age, together=together)
        for term, lag, rows in self._varying:
            for exposure, row in zip(term.exposure(today)[0], rows, strict=True):
                added[int(term.integrated), lag].addcmul_(exposure, row)
        self._integral.addcmul_(rate, self.on[-1])
        torch.addcmul(self._integral, step, self.on[-1], out=self._unlagged[day])
        reach = min(day + 1, LAGS)
        recent = self._unlagged[day + 1 - reach : day + 1].flatten(0, 1).flatten(1)
        predicted[:, day].flatten(1).addmm_(self._weights[:, -reach:].flatten(1), recent)
