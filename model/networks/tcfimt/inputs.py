"""What TCFimt reads: the time-varying state X, the actions A and their features V."""

from dataclasses import dataclass, replace
from itertools import pairwise

import torch
from jaxtyping import Float
from torch import Tensor, nn

from model.core.spec import Spec
from model.networks.common.batch import Batch
from model.networks.common.layers import Standardiser, in_periods
from model.networks.common.recent import Recent, recent_of, units_of
from model.networks.tcfimt.config import Config

Features = Float[Tensor, "*period day policy feature"]
Actions = Float[Tensor, "*period policy"]


@dataclass(frozen=True, eq=False)
class Treatments:
    """By period. Both are one step behind it, since a step's treatment moves the next outcome."""

    actions: Actions
    features: Features

    def during(self, periods: slice) -> "Treatments":
        return Treatments(self.actions[:, periods], self.features[:, periods])


def lagged_means(
    dose: Float[Tensor, "node time policy"], lags: tuple[int, ...]
) -> Float[Tensor, "node day policy feature"]:
    """For each day from `lags[-1]` on, the mean dose from each lag up to, but without, the next."""
    total, reach, days = dose.cumsum(1), lags[-1], dose.shape[1]
    means = [
        (total[:, reach - near : days - near] - total[:, reach - far : days - far]) / (far - near)
        for near, far in pairwise(lags)
    ]
    return torch.stack(means, -1)


def own_responses(
    growth: Float[Tensor, "node period 1"], known: Float[Tensor, "node period 1"], actions: Actions
) -> list[Tensor]:
    """Mean growth so far under each treatment and under none, and whether each has been seen."""
    arms = torch.cat([actions, 1 - actions.amax(-1, keepdim=True)], -1).clamp(0, 1) * known
    count = arms.cumsum(1)
    return [(arms * growth).cumsum(1) / (count + 0.01), count.clamp(max=1)]


class Inputs(nn.Module):
    floor: Float[Tensor, " outcome"]
    """Added before logs are taken."""
    typical: Float[Tensor, " outcome"]

    def __init__(self, spec: Spec, config: Config) -> None:
        super().__init__()
        self.config, self.period, self.reach = config, spec.period, config.lags[-1]
        outcomes, policies = len(spec.outcomes), len(spec.policies)
        self.fed_back = 2 * outcomes + policies
        """The decoder's inputs, which are the first of the encoder's."""
        self.width = self.fed_back + outcomes + len(spec.covariates) + len(spec.traits)
        self.width += 2 * (policies + 1) * config.pulses
        self.scaled = Standardiser(self.width)
        self.register_buffer("floor", torch.ones(outcomes))
        self.register_buffer("typical", torch.ones(outcomes))

    def prepare(self, sample: Batch) -> None:
        self.typical, least = units_of(sample)
        self.floor = least / 2
        recent = self.recent(sample)
        actions = self.treatments(sample).actions[:, : self.config.periods_seen]
        self.scaled.fit(self.state(sample, recent, actions, torch.zeros_like(recent.log)))

    def past(self, batch: Batch) -> Float[Tensor, "node day column"]:
        """The periods that are seen. The days before them only supply the features' lags."""
        return batch.past[:, self.reach :]

    def recent(self, batch: Batch) -> Recent:
        return recent_of(replace(batch, past=self.past(batch)), self.period, self.floor)

    def treatments(self, batch: Batch) -> Treatments:
        """For the periods seen and then those ahead."""
        dose = batch.dose
        if self.config.pulses:
            # Days before a record repeat its first day, as suits a policy in force but not a pulse.
            begun = batch.past.isfinite().any(-1).cumsum(1) > 0
            dose = dose * nn.functional.pad(begun, (0, batch.horizon), value=True)[..., None]
        dose = nn.functional.pad(dose, (0, 0, 0, -batch.horizon % self.period))
        return Treatments(
            actions=in_periods(dose[:, self.reach - 1 : -1], self.period).mean(2),
            features=in_periods(lagged_means(dose, self.config.lags), self.period),
        )

    def state(
        self, batch: Batch, recent: Recent, actions: Actions, usual: Tensor
    ) -> Float[Tensor, "node period input"]:
        """Unscaled. Growth is given net of `usual`, what the treatments usually account for."""
        known = recent.seen * nn.functional.pad(recent.seen[:, :-1], (0, 0, 1, 0))
        growth = (change(recent.log.roll(1, 1), recent.log) - usual) * known
        covariates = in_periods(self.past(batch)[..., len(self.floor) :], self.period)
        parts = [
            recent.log - batch.size.log()[:, None, None],
            growth,
            actions,
            recent.seen,
            covariates.nanmean(2).asinh(),
            batch.traits[:, None].expand(-1, growth.shape[1], -1).asinh(),
        ]
        if self.config.pulses:
            parts += own_responses(growth[..., :1], known[..., :1], actions)
        return torch.cat(parts, -1)

    def forward(self, leading: Tensor) -> Tensor:
        """Scale the state, or any leading part of it."""
        width = leading.shape[-1]
        scaled: Tensor = self.scaled(nn.functional.pad(leading, (0, self.width - width)))
        return scaled[..., :width].clamp(-8, 8)


def change(log_before: Tensor, log_after: Tensor) -> Tensor:
    """Relative, and bounded above as it is below."""
    return (log_after - log_before).clamp(max=1).expm1()
