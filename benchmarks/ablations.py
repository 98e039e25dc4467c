"""The response with each of its parts taken out in turn: `python -m benchmarks.ablations`.

Worlds have an interaction and fatigue. The networks, which only forecast and move the edges, are
left untrained.
"""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from unittest.mock import patch

import numpy as np
from model.effects.contagion.prior import FATIGUE, LEFT_OUT, PAIRS, Prior, lead_prior

from benchmarks.effects import KINDS, arguments, removal_errors, spillover, year_ahead
from benchmarks.fitting import responding
from benchmarks.report import table
from model.effects.contagion import fit, parameters, records, regression
from model.simulators.epidemic import WorldSpec, simulate


def fixed(**values: float) -> AbstractContextManager[object]:
    return patch.dict(parameters.PRIORS, {name: (value, 1e-3) for name, value in values.items()})


def without(terms: Callable[[Prior], np.ndarray]) -> AbstractContextManager[object]:
    def reduced(*given: np.ndarray) -> Prior:
        prior = lead_prior(*given)
        return replace(prior, scale=np.where(terms(prior), LEFT_OUT, prior.scale))

    return patch.object(fit, "lead_prior", reduced)


VARIANTS = {
    "The default": nullcontext,
    "No persistent noise in growth": lambda: fixed(fast=1e-5, slow=1e-5),
    "No noise shared by all regions": lambda: fixed(common=1e-5, common_report=1e-5),
    "No learned lag (one day)": lambda: fixed(lag_days=1, lag_shape=20),
    "No pair or fatigue terms": lambda: without(
        lambda prior: np.isin(prior.kind, (FATIGUE, PAIRS))
    ),
    "No depletion or reversion": lambda: without(lambda prior: prior.sign > 0),
    "No mixing": lambda: fixed(mixing=1e-6),
    "Mixing fitted on the 8 strongest edges only": lambda: patch.object(records, "MIXED", 8),
    "Normal tails": lambda: patch.object(regression, "TAIL", 1e6),
}


def main() -> None:
    given = arguments(worlds=5, regions=50, days=300).parse_args()
    shape = {"regions": given.regions, "days": given.days, **KINDS["interacting"]}
    worlds = [simulate(WorldSpec(seed=given.seed + i, **shape)) for i in range(given.worlds)]

    def rows() -> Iterator[list[object]]:
        for name, variant in VARIANTS.items():
            found = []
            for world in worlds:
                with variant():
                    method = responding(world.panel)
                errors = removal_errors(world, method, 12)
                wider = [spillover(world, method), year_ahead(world, method)]
                found.append([errors["week 4"], errors["week 12"], *wider])
            yield [name, *np.mean(found, 0).tolist()]

    table(["Response", "Week 4", "Week 12", "Spillover / true", "52 weeks, worst factor"], rows())


if __name__ == "__main__":
    main()
