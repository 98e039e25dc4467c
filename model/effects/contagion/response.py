"""A fitted response: posterior draws of how each outcome answers a change of calendar."""

import torch
from jaxtyping import Float
from torch import Tensor, nn

from model.core.axes import Calendar
from model.core.spec import Spec
from model.effects.contagion.dynamics import Feedback
from model.effects.contagion.likelihood import (
    DEPLETION,
    DEPLETION_DAYS,
    FOLLOWING,
    OTHERS,
    REVERSION,
)
from model.effects.contagion.parameters import Parameters
from model.effects.contagion.terms import (
    LAGS,
    convolution,
    doses_and_ages,
    pair_count,
    with_past,
    worn,
)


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

    def together(self, dose: Float[Tensor, "policy day region"]) -> Float[Tensor, "day region"]:
        """What all pair terms add to growth on average, before the lag."""
        paired = dose.new_zeros(len(dose), len(dose))
        paired[self.pairs[:, 0], self.pairs[:, 1]] = (
            self.coefficients[3 * len(dose) :].mean(-1).to(dose)
        )
        partners: Tensor = torch.tensordot(paired, dose, 1)
        return partners.mul_(dose).sum(0)

    def mean_push(
        self, calendar: Calendar, variety: Float[Tensor, "region policy"], first: int
    ) -> Float[Tensor, "day region"]:
        """The lead outcome's log level without feedback, from day `first` on.

        Only its differences between days have a meaning.
        """
        mean, fatigue_days = self.coefficients.mean(-1), self.lead["fatigue_days"].float()
        doses, ages = doses_and_ages(with_past(calendar, self.period_days), mean, first)
        days, terms = doses.shape[1], mean[: 3 * len(doses)].view(3, -1).T
        push: Tensor = convolution(self.lead.kernel().float(), days)[LAGS:] @ self.together(
            doses
        ).cumsum(0)
        for dose, age, kernel, (growth, level, fatigue), own in zip(
            doses, ages, self.lead.policy_kernels().float(), terms, variety.T, strict=True
        ):
            pushed = (growth + own) * dose + fatigue * worn(dose, age, fatigue_days)
            push.addmm_(convolution(kernel, days)[LAGS:], pushed.cumsum(0) + level * dose)
        return push
