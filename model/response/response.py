"""A fitted response: posterior draws of how each outcome answers a change of calendar."""

import numpy as np
import torch
from jaxtyping import Float
from torch import Tensor, nn

from model.axes import Calendar
from model.response.dynamics import Feedback
from model.response.likelihood import DEPLETION, DEPLETION_DAYS, FOLLOWING, OTHERS, REVERSION
from model.response.parameters import Parameters
from model.response.terms import (
    LAGS,
    by_policy,
    convolution,
    doses_and_ages,
    pair_count,
    with_past,
    worn,
)
from model.spec import Spec


class Response(nn.Module):
    """Everything here is by day. Coefficients have their draws last, and their mean beside them."""

    pairs: Tensor
    signs: Tensor
    """The declared direction of each policy's effect, or 0."""
    coefficients: Float[Tensor, "term draw"]
    """Of the lead outcome's policy terms."""
    direct: Float[Tensor, "follower term draw"]
    """Of each later outcome's own growth and level terms."""
    others: Float[Tensor, "outcome other draw"]
    imports: Float[Tensor, " draw"]
    waning: Float[Tensor, " draw"]
    """Both are factors on the fitted value."""

    def __init__(self, spec: Spec) -> None:
        super().__init__()
        policies, outcomes = len(spec.policies), len(spec.outcomes)
        self.outcomes = nn.ModuleList(Parameters(policies, spec.period_days) for _ in spec.outcomes)
        self.period_days = spec.period_days
        sides = {"decrease": -1, "increase": 1, None: 0}
        signs = [sides[spec.directions.get(policy)] for policy in spec.policies]
        self.register_buffer("signs", torch.tensor(signs).float(), persistent=False)
        self.register_buffer("pairs", torch.zeros(pair_count(policies), 2).long())
        terms = 3 * policies + pair_count(policies)
        self.register_buffer("coefficients", torch.zeros(terms, spec.draws))
        self.register_buffer("direct", torch.zeros(outcomes - 1, 2 * policies, spec.draws))
        self.register_buffer("others", torch.zeros(outcomes, OTHERS, spec.draws))
        self.register_buffer("imports", torch.ones(spec.draws))
        self.register_buffer("waning", torch.ones(spec.draws))
        self.requires_grad_(False)

    def parameters_of(self, outcome: int) -> Parameters:
        parameters = self.outcomes[outcome]
        assert isinstance(parameters, Parameters)
        return parameters

    @property
    def lead(self) -> Parameters:
        return self.parameters_of(0)

    def feedback(self, mean: bool = False) -> Feedback:
        others, imports, waning = self.others[0], self.imports, self.waning
        if mean:
            others, imports, waning = others.mean(-1), imports.median(), waning.new_ones(())
        return Feedback(
            rate=self.lead["rate"].float(),
            imports=imports,
            seeding=self.lead["seeding"].float(),
            depletion=others[DEPLETION] / DEPLETION_DAYS,
            waning=waning / self.lead["waning_days"].float(),
            reversion=others[REVERSION],
        )

    def mixing(self, shares: Tensor, openness: Tensor) -> Tensor:
        scale = self.lead["mixing"] * openness ** self.lead["openness"].log()
        return shares * scale[:, None].float()

    def following(self, outcome: int) -> Float[Tensor, " draw"]:
        """The change in a later outcome's log for a change in the log of the lagged lead."""
        return self.others[outcome, FOLLOWING]

    def mean_push(self, calendar: Calendar, variety: Tensor) -> Float[Tensor, "day region"]:
        """The lead outcome's log level under a calendar, against no policy and no feedback."""
        policies, mean = len(self.signs), self.coefficients.mean(-1)
        growth, level, fatigue = mean[: 3 * policies].reshape(3, -1, 1, 1)
        dose, age = doses_and_ages(with_past(calendar, self.period_days), mean)
        days = dose.shape[1]
        pushed = (growth + variety.T[:, None]) * dose
        pushed += fatigue * worn(dose, age, self.lead["fatigue_days"].float())
        pushed = pushed.cumsum(1) + level * dose
        paired = mean.new_zeros(policies, policies)
        paired[self.pairs[:, 0], self.pairs[:, 1]] = mean[3 * policies :]
        together = (dose * torch.tensordot(paired, dose, 1)).sum(0).cumsum(0)
        push: Tensor = convolution(self.lead.kernel().float(), days) @ together
        for kernel, series in zip(self.lead.policy_kernels().float(), pushed, strict=True):
            push += convolution(kernel, days) @ series
        return push[LAGS:]

    def pushes(
        self, baseline: Calendar, edited: Calendar, first: int, variety: Tensor
    ) -> list[Float[Tensor, "day region draw"]]:
        """Each outcome's log ratio before feedback, from the `first` day that may differ."""
        policies, like = len(self.signs), self.coefficients
        differs = (baseline[first:] != edited[first:]).any(0)
        changed, regions = np.flatnonzero(differs.any(0)), np.flatnonzero(differs.any(1))
        days = len(edited) - first
        index = torch.from_numpy(changed).to(like.device)
        pairs = torch.isin(self.pairs, index).any(1).nonzero()[:, 0]
        left, right = self.pairs[pairs].T
        fatigue_days = self.lead["fatigue_days"].float()

        def doses(calendar: Calendar) -> Tensor:
            dose, age = doses_and_ages(calendar[:, regions[:, None], changed], like, first)
            every = by_policy(calendar[first:, regions], like)
            return torch.cat([dose, worn(dose, age, fatigue_days), every[left] * every[right]])

        dose, tired, paired = torch.split(
            doses(edited) - doses(baseline), [len(index), len(index), len(pairs)]
        )
        lagged = convolution(self.lead.policy_kernels()[index].float(), days)
        level = lagged @ dose
        growth = level.cumsum(1)
        together = convolution(self.lead.kernel().float(), days, cumulative=True) @ paired
        terms = torch.cat([growth, level, (lagged @ tired).cumsum(1), together])
        rows = torch.cat([index, index + policies, index + 2 * policies, pairs + 3 * policies])
        at = torch.from_numpy(regions).to(like.device)
        own = growth.permute(2, 1, 0) @ variety[at[:, None], index]
        found = [terms.permute(1, 2, 0) @ self.coefficients[rows] + own.transpose(0, 1)]
        for outcome, direct in enumerate(self.direct, 1):
            level = convolution(self.parameters_of(outcome).kernel().float(), days) @ dose
            terms = torch.cat([level.cumsum(1), level])
            found.append(terms.permute(1, 2, 0) @ direct[rows[: len(terms)]])
        if len(regions) == edited.shape[1]:
            return found
        shape = (days, edited.shape[1], like.shape[-1])
        return [like.new_zeros(shape).index_copy_(1, at, push) for push in found]
