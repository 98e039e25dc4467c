"""The effect model for outcomes that persist, and do not spread."""

import numpy as np
import torch
from jaxtyping import Float, Int
from torch import Tensor, nn

from model.compute.device import sent
from model.compute.part import Named
from model.compute.run import Run
from model.core.card import Sampling
from model.core.panel import Panel
from model.core.spec import Spec
from model.effects.base import Diagnosis, EffectModel
from model.effects.covariates import Adjustment, Role
from model.effects.persistence.checks import check
from model.effects.persistence.curves import COARSE, TERMS, Basis
from model.effects.persistence.design import Design, most_coefficients
from model.effects.persistence.errors import CENTRE
from model.effects.persistence.exposures import NONE, most_exposures, sources_of
from model.effects.persistence.fit import CHAINS, Posterior, fit
from model.effects.persistence.mediators import is_moved
from model.effects.persistence.record import Record
from model.effects.persistence.solving import Levels


def _unfitted(spec: Spec) -> Named:
    blank = Posterior(
        unit=np.ones(()),
        noise=CENTRE,
        own=np.zeros((len(spec.policies), TERMS, COARSE)),
        coefficients=np.zeros((most_coefficients(spec), spec.draws)),
        spread=np.zeros(spec.draws, np.int64),
        inflation=np.ones(spec.draws),
    )
    return Named({name: torch.tensor(part) for name, part in blank._asdict().items()})


class Persistence(EffectModel):
    """Each outcome is fitted apart. A region's own terms are judged anew from each history."""

    steps: Int[Tensor, ""]
    sources: Int[Tensor, "exposure 2"]
    """The rows that are not in use, which come last, are all `NONE`."""
    mixing: Float[Tensor, " 3"]
    """R-hat, the effective sample size and whether they will do, for the worst outcome."""

    def __init__(self, spec: Spec) -> None:
        super().__init__(spec)
        self._posteriors = [_unfitted(spec) for _ in spec.outcomes]
        self.posteriors = nn.ModuleList(self._posteriors)
        sources = torch.full((most_exposures(spec), 2), NONE)
        sources[: len(spec.policies), 0] = torch.arange(len(spec.policies))
        self.register_buffer("sources", sources)
        self.register_buffer("steps", torch.tensor(1))
        self.register_buffer("mixing", torch.ones(3).double())
        self.adjustment = Adjustment(spec, 1)

    def _design(self, history: Panel) -> Design:
        sources, basis = self.sources.cpu().numpy(), Basis(int(self.steps), history.grid.window)
        columns = self.adjustment.columns(history)[..., self.adjustment.having(Role.ADJUSTED)]
        used = sources[sources[:, 0] != NONE]
        return Design(history, self.spec, basis, used, columns.swapaxes(0, 1))

    def _choose_covariates(self, panel: Panel, run: Run) -> None:
        if not self.spec.covariates:
            return
        primary, values = self.spec.outcome_types[0], panel.series(self.spec.outcomes[:1])
        record = Record.of(values[..., 0].T, primary.link == "log", panel.grid.season)
        # Without the shared shocks, since a covariate that shares them is no copy of the outcome.
        self.adjustment.fit(panel, np.where(record.errors.seen, record.residual, np.nan).T)
        if self.spec.adjust_for is None:
            design, columns = self._design(panel), self.adjustment.columns(panel)
            for place in np.flatnonzero(self.adjustment.having(Role.ADJUSTED)):
                if is_moved(design, columns[..., place].T, run.tick):
                    self.adjustment.role[place] = int(Role.MOVED)

    def fit(self, panel: Panel, run: Run, warm: bool) -> None:
        """A fit is quick, so `warm` changes nothing."""
        sources = sources_of(panel, self.spec)
        self.sources.fill_(NONE)[: len(sources)] = torch.from_numpy(sources)
        self.steps.fill_(panel.steps)
        self._choose_covariates(panel, run)
        design, checks = self._design(panel), []
        for outcome, stored in zip(self.spec.outcome_types, self._posteriors, strict=True):
            posterior, sampling = fit(design, outcome, run.tick)
            checks.append(sampling)
            unused = most_coefficients(self.spec) - len(posterior.coefficients)
            padded = np.pad(posterior.coefficients, ((0, unused), (0, 0)))
            for name, part in posterior._replace(coefficients=padded)._asdict().items():
                stored[name].copy_(torch.from_numpy(part))
        worst = max(checks, key=lambda one: (not one.converged, one.r_hat))
        self.mixing.copy_(
            sent(np.array([worst.r_hat, worst.effective_draws, worst.converged]), self.device)
        )
        self.forget()

    def _view(self, history: Panel) -> Levels:
        design, posteriors = self._design(history), []
        for stored in self._posteriors:
            whole = Posterior(**{name: x.cpu().numpy() for name, x in stored.as_dict().items()})
            used = whole.coefficients[: design.blocks[-1].place.stop]
            posteriors.append(whole._replace(coefficients=used))
        return Levels(design, posteriors)

    def levels(self, history: Panel) -> Levels:
        levels = self.given(history)
        assert isinstance(levels, Levels)
        return levels

    def diagnose(self, panel: Panel, shuffles: int, run: Run) -> Diagnosis:
        """Every region that can be a placebo is one, so nothing is shuffled."""
        r_hat, effective, converged = self.mixing.tolist()
        sampling = Sampling(
            chains=CHAINS, r_hat=r_hat, effective_draws=int(effective), converged=converged
        )
        found = Diagnosis(
            {},
            adjusted_for=self.adjustment.named(Role.ADJUSTED),
            findings=self.adjustment.findings(),
            sampling=sampling,
        )
        for place, policy in enumerate(self.spec.policies):
            run.tick(place / len(self.spec.policies))
            placebo, verdicts, studies = check(self.levels(panel), place)
            found.placebos.append(placebo)
            found.verdicts[policy] = verdicts
            found.studies.extend(studies)
        return found
