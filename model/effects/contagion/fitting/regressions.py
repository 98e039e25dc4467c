"""The regression of each outcome: its columns, their priors, and the search for the rest."""

from abc import ABC, abstractmethod
from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor

from model.effects.contagion.fitting.design import Columns, Design, Sources
from model.effects.contagion.fitting.likelihood import Likelihood, designs, some_regions
from model.effects.contagion.mechanism.fitted import FittedOutcome, Mechanism
from model.effects.contagion.mechanism.hyperparameters import (
    Coordinates,
    Values,
    outcome_kernel,
    policy_kernels,
)
from model.effects.contagion.mechanism.terms import (
    DIRECT,
    FATIGUE,
    GROWTH,
    LEVEL,
    MODIFIED,
    PAIRS,
    SHARED,
    TERMS,
)
from model.effects.covariates import Role
from model.effects.inference.prior import Prior

SEARCHED_CELLS = 4_000
"""Regions times blocks that the search reads: a hundred for each thing that it looks for."""


class Regression(ABC):
    def __init__(self, mechanism: Mechanism, fitted: FittedOutcome, sources: Sources) -> None:
        self.mechanism, self.fitted, self.sources = mechanism, fitted, sources
        self.free = (mechanism.spec.signs == 0).astype(float)
        """A declared direction holds only if no other term can overturn it."""
        self.estimate: dict[str, Tensor] = {}
        """The coefficients that the search ended on."""

    @abstractmethod
    def explain(self, design: Design, values: Values) -> tuple[Tensor, Columns]: ...

    def priors(self) -> dict[str, Prior]:
        """Of the columns that `explain` gives. Covariates are in standard deviations."""
        having = self.mechanism.adjustment.having
        return {
            "drift": Prior.single("normal", 0.1),
            "covariate_growth": Prior("normal", GROWTH.scale * having(Role.ADJUSTED)),
            "covariate_level": Prior("normal", 0.5 * having(Role.ADJUSTED, Role.MOVED)),
        }

    def stand_ins(self, values: Values) -> dict[str, Tensor]:
        """Normal priors that stand in for `priors` during the search."""
        return {name: torch.from_numpy(prior.scale) for name, prior in self.priors().items()}

    def search(self, rounds: tuple[int, ...], warm: bool, tick: Callable[[], None]) -> None:
        """Move the hyperparameters to their most probable values, in rounds of so many steps."""
        parts = list(designs(self.sources, some_regions(self.sources, SEARCHED_CELLS)))
        coordinates, units = Coordinates(self.mechanism.spec), self.fitted.units.as_dict()
        if warm:
            coordinates.move_to(self.fitted.values)
        size, weights = sum(float(part.seen.sum()) for part in parts) ** 0.5, None

        def here() -> tuple[Likelihood, Tensor]:
            values = coordinates.values() | units
            likelihood = Likelihood(parts, values, lambda design: self.explain(design, values))
            likelihood.weights = weights or likelihood.weights
            return likelihood, likelihood.scales(self.stand_ins(values))

        def cost() -> Tensor:
            tick()
            optimiser.zero_grad()
            likelihood, scales = here()
            total: Tensor = (likelihood.ridge(scales)[1] + coordinates.penalty()) / size
            total.backward()  # type: ignore[no-untyped-call]
            return total

        moved = [coordinates.shared.requires_grad_(), coordinates.own.requires_grad_()]
        for steps in rounds:
            optimiser = torch.optim.LBFGS(
                moved, 1, steps, tolerance_change=1e-4, line_search_fn="strong_wolfe"
            )
            optimiser.step(cost)  # type: ignore[no-untyped-call]
            with torch.no_grad():
                likelihood, scales = here()
                likelihood.reweigh(scales)
                weights = likelihood.weights
        with torch.no_grad():
            for name, value in coordinates.values().items():
                self.fitted.hyperparameters[name].copy_(value)
            estimate = likelihood.estimate(scales)
        self.estimate = {name: estimate[place] for name, place in likelihood.places.items()}

    @torch.no_grad()
    def likelihood(
        self,
        more: Callable[[Design, Columns], Columns] = lambda design, columns: {},
        cells: int | None = None,
    ) -> Likelihood:
        """At the fitted values, with outliers weighed down, and with `more` columns."""

        def explain(design: Design) -> tuple[Tensor, Columns]:
            target, columns = self.explain(design, values)
            return target, columns | more(design, columns)

        values, regions = self.fitted.values, some_regions(self.sources, cells) if cells else None
        likelihood = Likelihood(designs(self.sources, regions), values, explain)
        for _ in range(2):
            likelihood.reweigh(likelihood.scales(self.stand_ins(values)))
        return likelihood


class Primary(Regression):
    def __init__(self, mechanism: Mechanism, sources: Sources) -> None:
        super().__init__(mechanism, mechanism.primary, sources)
        self.paired = mechanism.paired.numpy() * self.free[mechanism.pairs.numpy()].min(
            1, initial=1
        )
        """1 for the pairs that are in the model."""

    def explain(self, design: Design, values: Values) -> tuple[Tensor, Columns]:
        unused = {SHARED} if self.sources.treatments.modifier is not None else {SHARED, MODIFIED}
        terms = [term for term in TERMS if term not in unused]
        columns = design.terms(terms, policy_kernels(values), values["fatigue_days"])
        imported, slopes = design.feedback(values)
        varied = {"random_effects": columns["growth"] * values["policy_random_effects"]}
        return design.log - imported, columns | slopes | design.background() | varied

    def priors(self) -> dict[str, Prior]:
        spec, everyone = self.mechanism.spec, np.ones_like(self.free)
        used = {GROWTH: everyone, FATIGUE: everyone, PAIRS: self.paired}
        used[MODIFIED] = self.mechanism.modifier.active.numpy()
        signs = {GROWTH: spec.signs, MODIFIED: np.ones_like(spec.signs)}
        terms = {
            term.name: Prior(
                term.family, term.scale * used.get(term, self.free), signs.get(term, 0)
            )
            for term in TERMS
            if term is not SHARED
        }
        return (
            super().priors()
            | terms
            | {
                # A month at the typical level lowers growth by about as much as a policy does.
                "depletion": Prior.single("normal", GROWTH.scale / 30, 1),
                "reversion": Prior.single("horseshoe", 0.002, 1),
            }
        )

    def stand_ins(self, values: Values) -> dict[str, Tensor]:
        scales = super().stand_ins(values)
        sized = [name for name in scales if f"{name}_size" in values]
        return scales | {name: (scales[name] > 0) * values[f"{name}_size"] for name in sized}


class Follower(Regression):
    """A later outcome follows the lagged primary one to some power, and has terms of its own."""

    def __init__(self, fitted: FittedOutcome, sources: Sources, primary: Primary) -> None:
        super().__init__(primary.mechanism, fitted, sources)
        self.primary = primary

    def explain(self, design: Design, values: Values) -> tuple[Tensor, Columns]:
        kernel, primary = outcome_kernel(values), self.primary.fitted.values
        # A direct effect is lagged as this outcome is behind the primary one.
        columns = design.terms(
            DIRECT, kernel.expand(len(self.free) + 1, -1), values["fatigue_days"]
        )
        following = design.following(kernel, primary["typical_rate"])
        return design.log, columns | following | design.background()

    def priors(self) -> dict[str, Prior]:
        # A step in what is reported of the primary outcome may well pass this one by.
        level = LEVEL.scale + self.primary.estimate["level"].abs().numpy()
        return super().priors() | {
            "growth": Prior("horseshoe", GROWTH.scale / 20 * self.free),
            "level": Prior("horseshoe", level * self.free),
            "following": Prior.single("normal", 1),
        }
