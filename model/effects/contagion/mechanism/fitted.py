"""All that a fit learns, by name. Everything here is by day, whatever the data's step."""

import numpy as np
import torch
from jaxtyping import Float
from torch import Tensor, nn

from model.compute.part import Named
from model.compute.randomness import stratified_normal
from model.core.spec import Spec
from model.effects.contagion.mechanism.dynamics import Feedback
from model.effects.contagion.mechanism.hyperparameters import GENERATION_DAYS, Coordinates, Values
from model.effects.contagion.mechanism.modifier import MEMBERS, Modifier
from model.effects.contagion.mechanism.terms import DIRECT, GROWTH, TERMS, Term, pair_count
from model.effects.covariates import Adjustment

SELF_LIMITING = ("depletion", "reversion")
GENERATION_DOUBT = 0.2
"""Of the log of a generation time that nobody gave: from 3.6 to 7 days."""


class FittedOutcome(nn.Module):
    def __init__(self, spec: Spec, terms: tuple[Term, ...], others: dict[str, int]) -> None:
        """`others` counts the coefficients of each block that is no policy's term."""
        super().__init__()
        policies, one = len(spec.policies), torch.ones(()).double()
        counts = {"policy": policies, "member": policies * MEMBERS, "pair": pair_count(policies)}
        sizes = {term.name: counts[term.of] for term in terms} | others
        self._terms = terms
        typical = {"typical": one, "typical_rate": one.clone()}
        self.hyperparameters = Named({n: v.clone() for n, v in Coordinates(spec).values().items()})
        self.units = Named(typical)
        """The outcome's median level, and the same per head."""
        self.draws = Named({name: torch.zeros(size, spec.draws) for name, size in sizes.items()})

    @property
    def values(self) -> Values:
        return self.hyperparameters.as_dict() | self.units.as_dict()

    def terms(self) -> dict[Term, Float[Tensor, "coefficient draw"]]:
        """Those that the fit made use of."""
        draws = {term: self.draws[term.name] for term in self._terms}
        return {term: rows for term, rows in draws.items() if term is GROWTH or rows.any()}


class Mechanism(nn.Module):
    pairs: Tensor
    paired: Tensor
    """Flags the pairs that the data could show."""
    credited: Tensor

    def __init__(self, spec: Spec) -> None:
        super().__init__()
        self.spec, covariates = spec, len(spec.covariates)
        others = dict.fromkeys(["drift", "depletion", "reversion", "imports", "waning"], 1)
        others |= dict.fromkeys(["covariate_growth", "covariate_level"], covariates)
        self.primary = FittedOutcome(spec, TERMS, others)
        self.later = [FittedOutcome(spec, DIRECT, {"following": 1}) for _ in spec.outcomes[1:]]
        self.followers = nn.ModuleList(self.later)
        self.observed = Named({name: torch.zeros(()) for name in SELF_LIMITING})
        """As the record shows them, without the doubt whether an edit would meet the same."""
        self.adjustment = Adjustment(spec, spec.period_days)
        self.modifier = Modifier(spec)
        self.register_buffer("pairs", torch.zeros(pair_count(len(spec.policies)), 2).long())
        self.register_buffer("paired", torch.zeros(len(self.pairs), dtype=torch.bool))
        self.register_buffer("credited", torch.zeros(spec.draws, dtype=torch.bool))

    def feedback(self, central: bool = False) -> Feedback:
        """The `central` one is a forecast's. `imports` and `waning` are stored as factors."""
        values, draws = self.primary.values, self.primary.draws
        imports, depletion, waning, reversion = (
            draws[name][0] for name in ("imports", "depletion", "waning", "reversion")
        )
        if central:
            imports, waning = imports.median(), waning.new_ones(())
            depletion, reversion = (self.observed[name] for name in SELF_LIMITING)
        rate, seeding, days = (values[name].float() for name in ("rate", "seeding", "waning_days"))
        return Feedback(rate, imports, seeding, depletion, waning / days, reversion)

    def generation_days(self) -> Float[np.ndarray, " draw"]:
        """The fitted `rate` rests on too little to stand in for one over this."""
        spec = self.spec
        if spec.generation_days:
            return np.full(spec.draws, spec.generation_days, np.float32)
        normal = stratified_normal(np.random.default_rng(spec.seed), spec.draws)
        return np.asarray(GENERATION_DAYS * np.exp(GENERATION_DOUBT * normal))
