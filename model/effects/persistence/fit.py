"""Fitting one outcome: its noise and its curves in turn, and then each region's own terms."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from jaxtyping import Float, Int
from scipy.special import ndtri

from model.compute.randomness import stratified_normal
from model.core.card import Sampling
from model.core.outcome import Outcome
from model.effects.inference.chains import convergence
from model.effects.persistence.curves import TERMS, leading_root
from model.effects.persistence.design import Design
from model.effects.persistence.likelihood import Evidence, Quadratic
from model.effects.persistence.noise import Columns
from model.effects.persistence.record import Fitted, Record
from model.effects.persistence.sampling import SPREADS, Chains, sample

Tick = Callable[[], None]

CHAINS = 32
"""A draw from each is also enough to centre the residuals on, while the noise is learned."""
SEARCH_STEPS = 6
"""Of L-BFGS in a pass. Each pass goes on from where the last one stopped."""
EFFORTS = (1, 4)
"""Chains that do not agree are run again, for so many times as long."""
LARGEST_LOG_UNIT = 0.1
"""On the log link this bounds the prior, so that an unknown effect is a factor of a few."""
OWN_WANDER = 0.15
"""Regions differ mostly in an effect's size, and by this share of that in its course."""
SHARED_DOUBT = 2.0
"""The variance of what all regions did together is widened so: one series tells its noise poorly,
and a law for everyone seldom comes alone."""
DOUBT, FEW_VALUES = 0.4, 20
"""The log of the noise's variance is known to within `DOUBT` at best, as the model's form is never
quite right. With `FEW_VALUES` values its own variance is 1 more."""


class Posterior(NamedTuple):
    """All that is learned of one outcome."""

    unit: np.ndarray
    """A typical change on the link's scale, which coefficients count in."""
    noise: np.ndarray
    own: Float[np.ndarray, "policy coordinate coarse"]
    coefficients: Float[np.ndarray, "coefficient draw"]
    spread: Int[np.ndarray, " draw"]
    inflation: Float[np.ndarray, " draw"]

    def few(self) -> "Posterior":
        return Posterior(*self[:3], *(part[..., :CHAINS] for part in self[3:]))


@dataclass(frozen=True, eq=False)
class Regression:
    design: Design
    record: Record
    unit: float
    controls: Columns

    @classmethod
    def of(cls, design: Design, outcome: Outcome, unit: float | None = None) -> "Regression":
        panel, log = design.panel, outcome.link == "log"
        record = Record.of(panel.series([outcome.name])[..., 0].T, log, panel.grid.season, unit)
        unit = unit or min(1.5 * record.errors.usual, LARGEST_LOG_UNIT if log else np.inf)
        return cls(design, record, unit, design.controls(record))

    @property
    def rare(self) -> bool:
        return bool(self.record.errors.counting.any())

    @property
    def passes(self) -> int:
        """Rare events start the log link further from its answer."""
        return 4 if self.rare else 2

    def columns(self) -> Columns:
        both = np.concatenate([self.controls, self.design.curves], -1, dtype=np.float32)
        return np.asarray(both * np.float32(self.unit))

    def evidence(self, own: np.ndarray) -> Evidence:
        return Evidence(self.record, self.columns(), self.design.own(own))

    def rough(self) -> Columns:
        policies = range(len(self.design.spec.policies))
        return np.concatenate([self.unit * self.design.rough(k) for k in policies], -1)

    def others(self, evidence: Evidence, posterior: Posterior) -> tuple[np.ndarray, np.ndarray]:
        """Draws of the controls' coefficients, and of each region's own, given the curves."""
        rng, draws = np.random.default_rng([self.design.spec.seed, 1]), len(posterior.spread)
        return evidence.others(
            SPREADS[posterior.spread],
            posterior.coefficients,
            lambda *size: stratified_normal(rng, *size, draws) * np.sqrt(posterior.inflation),
        )

    def refitted(self, evidence: Evidence, posterior: Posterior) -> "Regression":
        """With the residuals, scales and factors that these curves leave."""
        controls, own = self.others(evidence, posterior)
        coefficients = posterior.coefficients + self.design.own(posterior.own) @ own
        effects = self.design.curves @ (self.unit * coefficients)
        mean = effects.mean(-1)
        adjustment = self.unit * self.controls @ controls.mean(1)
        fitted = Fitted(mean, adjustment, effects - mean[..., None])
        return replace(self, record=self.record.given(fitted).rescaled().with_factors())

    def together(self, tick: Tick) -> np.ndarray:
        """What the mean of all regions says of the curves, as one series with its own noise."""
        record, size = self.record, self.design.curves.shape[-1]
        if len(record.target) == 1:
            return np.zeros((size + 1, size + 1))
        mean = np.where(record.errors.seen.any(0), record.share @ record.target, np.nan)
        one = Record.of(mean[None], False, record.errors.season, self.unit)
        one = one.searched(record.mean(self.rough()), SEARCH_STEPS, tick)
        evidence = Evidence(one, record.mean(self.columns()), np.zeros((size, 0)))
        return np.asarray(evidence.of_curves(0).gram / SHARED_DOUBT)


def _own_roots(design: Design, coefficients: np.ndarray) -> np.ndarray:
    """Regions depart from a curve along the curve itself."""
    roots = []
    for block in design.blocks[: len(design.spec.policies)]:
        draws = coefficients[block.place]
        sizes = (design.basis.early @ draws) ** 2
        # The largest quarter is left out, since the prior's tail would rule where data are few.
        usual = sizes.mean(0) <= np.quantile(sizes.mean(0), 0.75)
        moment = draws[:, usual] @ draws[:, usual].T / usual.sum()
        straying = OWN_WANDER**2 * sizes[:, usual].mean() * np.eye(TERMS)
        roots.append(leading_root(moment + straying))
    return np.stack(roots)


def _overall(design: Design, chains: Chains) -> Float[np.ndarray, "sweep chain policy"]:
    """Each policy's mean effect over a default window."""
    mean, policies = design.basis.early.mean(0), len(design.spec.policies)
    return np.stack(
        [chains.coefficients[..., b.place] @ mean for b in design.blocks[:policies]], -1
    )


def _kept(design: Design, chains: Chains, each: int) -> tuple[np.ndarray, np.ndarray]:
    """So many draws from each chain: from as many stretches of it, the last among those that go
    against the fewest declared directions."""
    wrong = (design.spec.signs * _overall(design, chains) < 0).sum(-1)
    stretches = np.array_split(np.arange(len(wrong))[::-1], each)
    sweep = np.concatenate([one[wrong[one].argmin(0)] for one in stretches])
    kept = (sweep, np.resize(np.arange(wrong.shape[1]), len(sweep)))
    return chains.coefficients[kept].T, chains.spread[kept]


def _drawn(
    regression: Regression,
    evidence: Evidence,
    together: np.ndarray,
    own: np.ndarray,
    draws: int,
    sweeps: int,
    tick: Tick,
) -> tuple[Posterior, Chains]:
    """The first quarter of the sweeps is a warm-up."""
    design, errors, each = regression.design, regression.record.errors, draws // CHAINS
    doubt = (DOUBT**2 + FEW_VALUES / max(errors.seen.sum(), 1)) ** 0.5
    inflation = np.exp(doubt * ndtri((np.arange(CHAINS) + 0.5) / CHAINS))
    by_spread = [Quadratic(q.gram + together, q.volume) for q in map(evidence.of_curves, SPREADS)]
    rng = np.random.default_rng([design.spec.seed, draws])
    drawn = sample(by_spread, design.blocks_like(own), inflation, sweeps, rng, tick)
    chains = Chains(*(part[sweeps // 4 :] for part in drawn))
    learned = (np.array(regression.unit), errors.point, own)
    return Posterior(*learned, *_kept(design, chains, each), np.tile(inflation, each)), chains


def fit(design: Design, outcome: Outcome, tick: Tick) -> tuple[Posterior, Sampling]:
    regression, spec = Regression.of(design, outcome), design.spec
    rough, own = regression.rough(), np.stack([3 * design.basis.coarse] * len(spec.policies))
    # One curve is drawn almost independently in each sweep. Several must settle among themselves.
    sweeps = 32 if len(design.blocks) == 1 else 48
    together = regression.together(tick)
    regression = replace(regression, record=regression.record.searched(rough, SEARCH_STEPS, tick))
    for left in reversed(range(regression.passes)):
        evidence = regression.evidence(own)
        few, _ = _drawn(regression, evidence, together, own, CHAINS, sweeps // 12, tick)
        regression, own = regression.refitted(evidence, few), _own_roots(design, few.coefficients)
        record = regression.record.searched(rough, SEARCH_STEPS if left else 2, tick)
        regression = replace(regression, record=record.rescaled())
    if regression.rare:
        together = regression.together(tick)
    evidence = regression.evidence(own)
    for effort in EFFORTS:
        posterior, chains = _drawn(
            regression, evidence, together, own, spec.draws, effort * sweeps, tick
        )
        sampling = convergence(_overall(design, chains).swapaxes(0, 1))
        if sampling.converged:
            break
    return posterior, sampling


def condition(design: Design, outcome: Outcome, posterior: Posterior) -> tuple[Record, np.ndarray]:
    """A history's record under a fitted model, and draws of [region, policy, coarse, draw]."""
    regression = Regression.of(design, outcome, float(posterior.unit))
    regression = replace(regression, record=regression.record.at(posterior.noise))
    for _ in range(regression.passes):
        regression = regression.refitted(regression.evidence(posterior.own), posterior.few())
    _, own = regression.others(regression.evidence(posterior.own), posterior)
    return regression.record, own.reshape(len(own), len(posterior.own), -1, own.shape[-1])
