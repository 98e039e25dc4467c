"""The columns that explain the log of an outcome, for some regions over one stretch of blocks.

Log level is integrated growth plus reporting noise. Growth is the policies' terms, covariates,
feedback from earlier outcomes, and noise that persists.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
import torch
from jaxtyping import Float
from torch import Tensor
from torch.nn.functional import pad

from model.core.axes import Index
from model.effects.contagion.fitting.records import Records
from model.effects.contagion.mechanism.dynamics import TRACE, Feedback, growth
from model.effects.contagion.mechanism.hyperparameters import Values, mixing_scale
from model.effects.contagion.mechanism.lags import LAGS, Kernels
from model.effects.contagion.mechanism.terms import SHARED, Doses, Term
from model.effects.contagion.mechanism.treatments import Treatments

REMEMBERED_BLOCKS = 260
"""Before a stretch. Five years is many times as long as depletion takes to wane."""
_NUDGE = 1e-7
"""The step of a finite difference, in double precision."""

Columns = dict[str, Float[Tensor, "region block column"]]


@dataclass(frozen=True, eq=False)
class Sources:
    """What the columns of one outcome are made from."""

    records: Records
    primary: Records
    treatments: Treatments
    covariates: Float[Tensor, "region block covariate"]


@cache
def _lagged_means(blocks: int, period: int) -> Float[Tensor, "block lag_then_day lag"]:
    """What a block's mean gains from a day's value that acts `lag` days later."""
    means = torch.eye(blocks).double().repeat_interleave(period, 1) / period
    return pad(means, (LAGS, LAGS - 1)).unfold(1, LAGS, 1).contiguous()


class Design:
    def __init__(self, sources: Sources, regions: Index, blocks: slice) -> None:
        records = sources.records
        self.sources, self.regions, self.blocks = sources, regions, blocks
        self.period = records.period
        self.log, self.seen, self.scatter = map(
            self.of, (records.log, records.seen, records.scatter)
        )
        first = records.daily.shape[1] - (records.log.shape[1] - blocks.start) * self.period
        self.day = first + np.arange(-LAGS, self.log.shape[1] * self.period)[:, None]
        """With the days of the longest lag before the first block."""
        self._doses: Doses | None = None
        self._exposures: dict[Term, Tensor] = {}

    def of(self, table: Float[Tensor, "region block *rest"]) -> Tensor:
        return table[self.regions, self.blocks]

    def doses(self, fatigue_days: Tensor) -> Doses:
        if self._doses is None:
            treatments = self.sources.treatments
            levels = treatments.levels(self.day, self.regions)
            policies = np.arange(len(levels))
            self._doses = treatments.doses(self.day, levels, policies, fatigue_days, self.regions)
        return replace(self._doses, fatigue_days=fatigue_days)

    def lag_matrices(self, kernels: Kernels) -> Float[Tensor, "kernel block lag_then_day"]:
        return (_lagged_means(self.log.shape[1], self.period) @ kernels.T).permute(2, 0, 1)

    def block_means(
        self, matrices: Tensor, series: Float[Tensor, "group column day 1 region"]
    ) -> Float[Tensor, "region block column"]:
        """Of lagged series, from their first block: its level is unknown in any case."""
        means = (matrices[:, None] @ series[:, :, :, 0].double()).flatten(0, 1).permute(2, 1, 0)
        return (means - means[:, :1]).expand(len(self.regions), -1, -1)

    def terms(self, terms: Iterable[Term], kernels: Kernels, fatigue_days: Tensor) -> Columns:
        """`kernels` are for each policy and then for pairs."""
        matrices, doses = self.lag_matrices(kernels).contiguous(), self.doses(fatigue_days)
        return {
            term.name: self.block_means(
                matrices[-1:] if term.of == "pair" else matrices[:-1], self._exposure(term, doses)
            )
            for term in terms
        }

    def _exposure(self, term: Term, doses: Doses) -> Tensor:
        if (known := self._exposures.get(term)) is not None:
            return known
        if term is SHARED:
            doses = replace(doses, level=self.sources.treatments.average(self.day)[:, None])
        exposure = term.exposure(doses).double()
        exposure = exposure.cumsum(2) if term.integrated else exposure
        if doses.fatigue_days.requires_grad and not exposure.requires_grad:
            # A search asks again and again, and this one does not depend on what it moves.
            self._exposures[term] = exposure
        return exposure

    def _built_up(self, rate: Float[Tensor, "region block *column"]) -> Tensor:
        """The log level that builds up when each block's value sets the growth into the next."""
        return (rate.cumsum(1) - rate) * self.period

    def background(self) -> Columns:
        """A steady drift, and what covariates do to growth and to what is reported."""
        covariates = self.of(self.sources.covariates)
        return {
            "drift": self._built_up(torch.ones_like(self.log))[..., None],
            "covariate_growth": self._built_up(covariates),
            "covariate_level": covariates,
        }

    def feedback(self, values: Values) -> tuple[Tensor, Columns]:
        """What imports add to the primary outcome's log, and its derivatives by the rest."""
        records = self.sources.records
        typical, zero = values["typical_rate"], self.log.new_zeros(())
        level = self.of(records.log_rate).exp() / typical
        mixing = mixing_scale(values, records.places.openness[self.regions, None])
        travel = mixing * self.of(records.inflow) / (typical * level)
        outside = values["seeding"] / level
        earlier = slice(max(0, self.blocks.start - REMEMBERED_BLOCKS), self.blocks.stop)
        past = records.log_rate[self.regions, earlier].exp() * records.seen[self.regions, earlier]
        block = torch.arange(past.shape[1]).double()
        ago = block[-level.shape[1] :] - block[:, None]
        kept = torch.exp(-(ago.abs() + 0.5) * self.period / values["waning_days"]) * (ago >= 0)
        depleted = past @ kept * (self.period / typical)

        state = Feedback(values["rate"], zero + 1, values["seeding"], zero, zero, zero)

        def gained(feedback: Feedback, imported: Tensor = travel + outside) -> Tensor:
            return self._built_up(growth(feedback, imported, zero, depleted, level.log()))

        base = gained(state)
        nudged = {
            "imports": gained(state, travel * (1 + _NUDGE) + outside),
            "seeding": gained(state, travel + outside * (1 + _NUDGE)),
            "depletion": gained(replace(state, depletion=zero + _NUDGE)),
            "reversion": gained(replace(state, reversion=zero + _NUDGE)),
        }
        return base, {name: (log - base)[..., None] / _NUDGE for name, log in nudged.items()}

    def following(self, kernel: Kernels, typical_rate: Tensor) -> Columns:
        """The log of the lagged primary outcome."""
        daily = self.sources.primary.daily[self.regions][:, np.maximum(self.day[:, 0], 0)]
        followed = daily @ self.lag_matrices(kernel[None])[0].T
        return {"following": (followed / typical_rate + TRACE).log()[..., None]}
