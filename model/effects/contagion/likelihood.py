"""The likelihood of an outcome's whole record, given the calendar.

Log level is integrated growth plus reporting noise. Growth is the policy terms, feedback from
earlier outcomes, and noise that persists, within a region and across all of them. Whitening by
the Cholesky factor turns each block into its surprise given all earlier blocks. A government
that reacts to reported outcomes reacts to those earlier blocks only, so its reactions drop out
of this likelihood, which they do not from a regression on levels or on windows.
"""

from dataclasses import dataclass

import torch
from jaxtyping import Float
from torch import Tensor

from model.effects.contagion.parameters import Parameters
from model.effects.contagion.records import Records
from model.effects.contagion.regression import cholesky
from model.effects.contagion.terms import LAGS, doses_and_ages, with_past, worn


@dataclass(frozen=True, eq=False)
class Design:
    """`target = policy_terms @ b + other_terms @ c + noise`, region by region."""

    target: Float[Tensor, "region block"]
    policy_terms: Float[Tensor, "region block term"]
    other_terms: Float[Tensor, "region block other"]
    factor: Float[Tensor, "region block block"]
    """The Cholesky factor of each region's own noise."""
    common: Float[Tensor, "block block"]
    """A factor of the noise that all regions share."""
    seen: Tensor

    def whiten(self, *columns: Tensor) -> Tensor:
        regions = len(self.target)
        stacked = torch.cat([part.expand(regions, -1, -1) for part in columns], -1)
        white: Tensor = torch.linalg.solve_triangular(
            self.factor, stacked * self.seen[..., None], upper=False
        )
        return white

    def whitened(self) -> Float[Tensor, "region block column"]:
        """Policy terms, other terms, shared noise and, last, the target."""
        return self.whiten(self.policy_terms, self.other_terms, self.common, self.target[..., None])


OTHERS = 3
"""Terms beside the policies'. The first is a steady drift."""
DEPLETION, REVERSION = 1, 2
"""Of the lead outcome."""
FOLLOWING = 1
"""Of an outcome that follows the lead."""
DEPLETION_DAYS = 30
"""Depletion is counted in units of so many days at the typical level."""


class Likelihood:
    """What stays fixed about some records while their parameters are searched for."""

    def __init__(self, records: Records, pairs: Tensor, lead: Parameters | None) -> None:
        """`lead` holds the lead outcome's parameters when these records follow it."""
        self.records, self.pairs, self.lead = records, pairs, lead
        blocks, days = records.log.shape[1], records.lead.shape[1]
        self.period = days // blocks
        like = records.log
        self.dose, self.age = doses_and_ages(with_past(records.daily_calendar, self.period), like)
        self.pair_doses = self.dose[pairs[:, 0]] * self.dose[pairs[:, 1]]
        self.average = torch.eye(blocks).to(like).repeat_interleave(self.period, 1) / self.period
        self.integral = self.average.flip(1).cumsum(1).flip(1)
        # [block, day, lag]: what a block gains from a day's dose that acts `lag` days later.
        self.lagged_average, self.lagged_integral = (
            torch.nn.functional.pad(matrix, (LAGS, LAGS - 1)).unfold(1, LAGS, 1).contiguous()
            for matrix in (self.average, self.integral)
        )
        day = torch.arange(days).to(like)
        self.apart = day[:, None] - day

    def design(self, parameters: Parameters) -> Design:
        policy_terms = self._policy_terms(self.lead or parameters, parameters)
        target, other_terms = (
            self._following(parameters) if self.lead else self._feedback(parameters)
        )
        covariance = self._own_noise(parameters)
        if not self.lead:
            varied = policy_terms[..., : len(self.dose)] * parameters.of_policies("variety")
            covariance = covariance + varied @ varied.mT
        seen = self.records.seen.to(covariance)
        covariance = covariance * (seen[:, :, None] * seen[:, None]) + torch.diag_embed(1 - seen)
        common = self._persistent(parameters["common"], parameters["common_days"])
        common = common + torch.eye(len(common)) * (parameters["common_report"] ** 2 + 1e-9)
        factors = cholesky(covariance), cholesky(common)
        return Design(target, policy_terms, other_terms, *factors, seen)

    def growth_terms(self, dose: Tensor, kernels: Tensor) -> Float[Tensor, "region block policy"]:
        return ((self.lagged_integral @ kernels.T).permute(2, 0, 1) @ dose).permute(2, 1, 0)

    def _policy_terms(self, lead: Parameters, own: Parameters) -> Tensor:
        # A direct effect on a later outcome is lagged like that outcome behind the lead.
        kernels = own.kernel().expand(len(self.dose), -1) if self.lead else lead.policy_kernels()
        growth = (self.lagged_integral @ kernels.T).permute(2, 0, 1)
        level = (self.lagged_average @ kernels.T).permute(2, 0, 1)
        terms = [growth @ self.dose, level @ self.dose]
        if not self.lead:
            terms.append(growth @ worn(self.dose, self.age, lead["fatigue_days"]))
            terms.append((self.lagged_integral @ lead.kernel()) @ self.pair_doses)
        return torch.cat(terms).permute(2, 1, 0)

    def _carried(self, rate: Tensor) -> Tensor:
        """The log level that builds up when each block's value sets the growth into the next."""
        return (rate.cumsum(1) - rate) * self.period

    def imports(self, parameters: Parameters) -> Tensor:
        """Infection from other regions and from outside, against a region's own."""
        records = self.records
        mixing = parameters["mixing"] * records.openness[:, None] ** parameters["openness"].log()
        inflow = mixing * records.inflow + parameters["seeding"] * parameters.typical_rate
        return inflow * records.size[:, None] / records.log.exp()

    def mixing_slope(self, parameters: Parameters) -> Tensor:
        """The derivative of the mean by the log of all imports."""
        imports = self.imports(parameters)
        return self._carried(parameters["rate"] * imports / (1 + imports))

    def _drift(self) -> Tensor:
        return self.integral.sum(1).expand_as(self.records.log)

    def _feedback(self, parameters: Parameters) -> tuple[Tensor, Tensor]:
        records = self.records
        mixed = self._carried(parameters["rate"] * self.imports(parameters).log1p())
        memory = torch.exp(-self.apart.abs() / parameters["waning_days"]) * (self.apart > 0)
        depleted = records.lead @ (self.integral @ memory).T
        depleted = depleted / (parameters.typical_rate * DEPLETION_DAYS)
        height = records.log - (records.size[:, None] * parameters.typical_rate).log()
        others = torch.stack([self._drift(), -depleted, -self._carried(height)], -1)
        return records.log - mixed, others

    def _following(self, parameters: Parameters) -> tuple[Tensor, Tensor]:
        assert self.lead is not None
        lead = self.records.lead
        past = torch.cat([lead[:, :1].expand(-1, LAGS), lead], 1)
        followed = past @ (self.lagged_average @ parameters.kernel()).T
        followed = (followed / self.lead.typical_rate + 1e-3).log()
        others = torch.stack([self._drift(), followed, torch.zeros_like(followed)], -1)
        return self.records.log, others

    def _persistent(self, sd: Tensor, days: Tensor) -> Tensor:
        """The covariance of block levels under growth noise that fades over `days`."""
        return sd**2 * (self.integral @ torch.exp(-self.apart.abs() / days) @ self.integral.T)

    def _own_noise(self, p: Parameters) -> Tensor:
        records = self.records
        elapsed = self.integral.sum(1)
        shared = (
            self._persistent(p["fast"], p["fast_days"])
            + self._persistent(p["slow"], p["slow_days"])
            + p["steady"] ** 2 * elapsed[:, None] * elapsed
            + p["shock"] ** 2 * (self.integral @ self.integral.T)
            + 100  # Nothing is known of the level at which a region starts.
        )
        # A block's own noise must not set its weight, so the block before it has half the say.
        before = torch.cat([records.log[:, :1], records.log[:, :-1]], 1)
        rarity = (p.typical * torch.exp(-(before + records.log) / 2)).clamp(max=1e6)
        walk = (p["chance"] ** 2 * rarity).clamp(max=4).cumsum(1)
        report = (
            p["report"] ** 2 + p["scatter"] ** 2 * records.scatter + p["counting"] ** 2 * rarity
        )
        wandered = torch.minimum(walk[:, :, None], walk[:, None, :])
        return shared + wandered + torch.diag_embed(report + 1e-7)
