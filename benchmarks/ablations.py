"""The effect model with each of its parts taken out in turn: `python -m benchmarks.ablations`.

Worlds have an interaction and fatigue. The network inside the effects is judged on uneven worlds.
"""

from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from unittest.mock import patch

import numpy as np

from benchmarks import hard_worlds
from benchmarks.effects import KINDS, arguments, removal_errors, spillover, year_ahead
from benchmarks.fitting import responding
from benchmarks.report import table
from model.effects.contagion.fitting import fit
from model.effects.contagion.fitting.regressions import Primary
from model.effects.contagion.mechanism.hyperparameters import BELIEFS, Belief
from model.simulators.epidemic import WorldSpec, simulate


def fixed(**values: float) -> AbstractContextManager[object]:
    return patch.dict(BELIEFS, {name: Belief(x, 1, 0.99, 1.01) for name, x in values.items()})


def without(*blocks: str) -> AbstractContextManager[object]:
    whole = Primary.priors

    def priors(regression: Primary) -> dict[str, object]:
        given = whole(regression)
        return given | {name: replace(given[name], scale=0 * given[name].scale) for name in blocks}

    return patch.object(Primary, "priors", priors)


VARIANTS = {
    "The default": nullcontext,
    "No persistent noise in growth": lambda: fixed(fast=1e-5, slow=1e-5),
    "No noise that regions share": lambda: fixed(common=1e-5, common_report=1e-5, local=1e-5),
    "No pair or fatigue terms": lambda: without("pairs", "fatigue"),
    "No depletion or reversion": lambda: without("depletion", "reversion"),
    "No mixing": lambda: fixed(mixing=1e-6),
}
NETWORKS = {"With it": nullcontext, "Without it": lambda: patch.object(fit, "train_modifier")}


def main() -> None:
    given = arguments(worlds=3, regions=50, days=300).parse_args()
    seeds = range(given.seed, given.seed + given.worlds)
    shape = {"regions": given.regions, "days": given.days, **KINDS["interacting"]}
    worlds = [simulate(WorldSpec(seed=seed, **shape)) for seed in seeds]

    def parts() -> Iterator[list[object]]:
        for name, variant in VARIANTS.items():
            found = []
            for world in worlds:
                with variant():
                    method = responding(world.panel)
                errors = removal_errors(world, method, 12)
                wider = [spillover(world, method), year_ahead(world, method)]
                found.append([errors["week 4"], errors["week 12"], *wider])
            yield [name, *np.mean(found, 0).tolist()]

    def networks() -> Iterator[list[object]]:
        for name, variant in NETWORKS.items():
            found = []
            for world in (hard_worlds.build("uneven", seed) for seed in seeds):
                with variant():
                    method = responding(world.panel)
                found.append([*hard_worlds.measure("uneven", world, method).by_region.values()])
            yield [name, *np.mean(found, 0).tolist()]

    table(["The network", "Error by region, masks", "Lockdown"], networks())
    table(["Effect model", "Week 4", "Week 12", "Spillover / true", "52 weeks, worst"], parts())


if __name__ == "__main__":
    main()
