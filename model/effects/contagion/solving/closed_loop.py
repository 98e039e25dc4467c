"""What a rule adds to the linear predictor, a day at a time and in each draw."""

from dataclasses import replace

import numpy as np
import torch
from jaxtyping import Bool, Float
from torch import Tensor

from model.compute.device import sent
from model.effects.contagion.mechanism.lags import LAGS
from model.effects.contagion.mechanism.terms import GROWTH, pressure
from model.effects.contagion.mechanism.treatments import Days, Levels
from model.effects.contagion.solving.predictor import Predicted, Predictor
from model.effects.rules import Controller


class RuledPolicy:
    """The open-loop calendar has the policy off wherever the rule governs. This puts it on."""

    def __init__(
        self,
        predictor: Predictor,
        controller: Controller,
        day: Days,
        levels: Levels,
        pairs: np.ndarray,
    ) -> None:
        rule, spec = controller.rule, predictor.spec
        self.controller, self._policy = controller, rule.policy
        self._level, self._days_a_step = (
            rule.level / spec.doses[rule.policy],
            len(day) // len(controller.governed),
        )
        self._doses = doses = predictor.doses(day, levels, np.array([rule.policy]))
        self._rows = [
            {term: rows[:, :, None] for term, rows in predictor.rows(outcome, doses).items()}
            for outcome in range(len(spec.outcomes))
        ]
        self._rows[0][GROWTH] = self._rows[0][GROWTH] + predictor.random_effects[:, rule.policy]
        own = pairs[(pairs == rule.policy).any(1)]
        self._partners = own.sum(1) - rule.policy
        self._partner_levels = levels.index_select(0, sent(self._partners, levels.device))[:, :, 0]
        lags = torch.stack([kernels[[rule.policy, -1]] for kernels in predictor.kernels])
        self._weights = lags.flip(-1).flatten(0, 1)[:, None]
        regions, _, draws = predictor.random_effects.shape
        self._unlagged = lags.new_zeros(len(lags), 2, len(day), regions, draws)
        self._integral = lags.new_zeros(len(lags), 2, regions, draws)
        self.on: list[Bool[Tensor, "region draw"]] = []
        """By step."""

    def level(self) -> Float[Tensor, "region draw"]:
        return self.on[-1] * self._level

    def advance(self, day: int, earlier: list["RuledPolicy"], predicted: Predicted) -> None:
        """Add the day's share to `predicted`. A pair of two ruled policies is the later one's."""
        within = day % self._days_a_step
        if not within:
            self.on.append(self.controller.decide())
        level, doses = self.level(), self._doses
        partners = self._partner_levels[:, day, :, None]
        for other in earlier:
            is_other = sent(self._partners == other._policy, level.device)
            partners = partners + is_other[:, None, None] * other.level()
        today = replace(
            doses,
            level=level[None, None],
            age=((self.controller.lasted - 1).relu() * self._days_a_step + within)[None, None],
            synchrony=doses.synchrony[:, :, day],
            modifier=None if doses.modifier is None else doses.modifier[:, :, day, 0, :, None],
            together=(partners * level)[None],
        )
        for rows, integral, unlagged in zip(
            self._rows, self._integral, self._unlagged, strict=True
        ):
            rate, step = pressure(today, rows)
            torch.add(integral.add_(rate), step, out=unlagged[:, day])
        reach = min(day + 1, LAGS)
        recent = self._unlagged[:, :, day + 1 - reach : day + 1].flatten(3).flatten(0, 1)
        added = self._weights[..., LAGS - reach :] @ recent
        predicted[:, day] += added.view_as(self._integral).sum(1)
