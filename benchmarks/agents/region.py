"""One region as a Covasim population, with a government that reacts to its diagnoses.

Spread, illness, testing and isolation are Covasim's own (Kerr et al., PLoS Computational Biology
17, e1009149, 2021). A policy scales transmission in some of its layers of contacts.
"""

from pathlib import Path
from typing import TYPE_CHECKING
from zlib import crc32

import numpy as np

from model.core.axes import Calendar
from model.simulators.epidemic import WorldSpec
from model.simulators.epidemic.governments import Governments
from model.simulators.epidemic.truth import draw_truth

if TYPE_CHECKING:
    from covasim import Sim

POLICIES = {
    "masks": {"s": 0.7, "w": 0.7, "c": 0.7},
    "schools_closed": {"s": 0.1},
    "stay_at_home": {"c": 0.3},
    "surface_cleaning": {},
    "work_from_home": {"w": 0.4},
}
"""Factors on the school, work and community layers. Households are left alone."""
DAYS = 160
ORIGINS = (65, 115)
"""Late enough for policies to be in force, and far enough apart to find different ones."""
WINDOW = 28
SEEDS = 3
AGENTS = (20_000, 40_000)
"""Enough for about fifteen diagnoses a day. Time grows with this, at 15 s or so a region."""
BETA = 0.0125
"""Reproduction is about 1.6 with no policy, and about half of the policies bring it to one."""
TOLERANCE = 4
"""Governments bear four times the cases of our own worlds, or small populations would have none."""
FORMAT = 1
"""Raise it when the code below changes what a run gives."""


def simulate_region(seed: int, cache: Path) -> dict[str, np.ndarray]:
    """Its `population`, `calendar`, `counts` by day and outcome, and `reruns`, kept in `cache`.

    `reruns[origin, seed, policy]` has the daily cases over the window with that policy lifted. One
    more policy stands for lifting none, and is also given for a policy that was not in force.
    """
    settings = (POLICIES, DAYS, ORIGINS, WINDOW, SEEDS, AGENTS, BETA, TOLERANCE, FORMAT)
    path = cache / f"{crc32(repr(settings).encode()):08x}-{seed}.npz"
    if not path.exists():
        cache.mkdir(parents=True, exist_ok=True)
        partial = path.with_suffix(".partial.npz")
        np.savez(partial, **_simulate(seed))
        partial.replace(path)
    with np.load(path) as stored:
        return dict(stored)


def _simulate(seed: int) -> dict[str, np.ndarray]:
    # It takes seconds to import, and a stored run does not need it.
    import covasim

    spec = WorldSpec(seed=seed, regions=1, policies=len(POLICIES))
    rng = spec.stream("agents")
    agents = int(rng.integers(*AGENTS))
    sim = covasim.Sim(
        pop_size=agents,
        pop_type="hybrid",
        pop_infected=agents // 1000,
        n_imports=1,
        n_days=DAYS,
        beta=BETA * rng.lognormal(0, 0.07),
        use_waning=False,
        interventions=covasim.test_prob(symp_prob=0.15, test_delay=2),
        rand_seed=seed,
        verbose=0,
    )
    sim.init()
    usual = dict(sim["beta_layer"])
    government = Governments(spec, np.array([TOLERANCE * agents]), draw_truth(spec))
    calendar, counts = np.zeros((DAYS, 1, len(POLICIES)), np.float32), np.zeros((DAYS, 1, 2))
    copies = {}
    for day in range(DAYS):
        if day in ORIGINS:
            copies[day] = sim.copy()
        calendar[day] = government.decide(counts[:day, :, 0])
        counts[day] = _live(sim, usual, calendar[day : day + 1])
    reruns = [
        [_rerun(copy, usual, calendar[day : day + WINDOW], rerun) for rerun in seeds]
        for (day, copy), seeds in zip(
            copies.items(), rng.integers(1, 2**30, (len(ORIGINS), SEEDS)).tolist(), strict=True
        )
    ]
    return {
        "population": np.array(agents),
        "calendar": calendar[:, 0],
        "counts": counts[:, 0],
        "reruns": np.array(reruns),
    }


def _rerun(origin: "Sim", usual: dict[str, float], calendar: Calendar, seed: int) -> np.ndarray:
    """From the same people in the same state, with new luck that all the calendars share."""

    def cases(calendar: Calendar) -> np.ndarray:
        sim = origin.copy()
        for name, distribution in sim.dists.dists.items():
            distribution.init(trace=name, seed=seed, force=True)
        return _live(sim, usual, calendar)[:, 0]

    found = np.tile(cases(calendar), (len(POLICIES) + 1, 1))
    for policy, layers in enumerate(POLICIES.values()):
        if layers and calendar[0, 0, policy]:
            found[policy] = cases(calendar * (np.arange(len(POLICIES)) != policy))
    return found


def _live(sim: "Sim", usual: dict[str, float], calendar: Calendar) -> np.ndarray:
    """Each day's diagnoses and deaths."""
    disease, first = sim.diseases.covid, sim.ti
    for in_force in calendar[:, 0]:
        standing = [layers for layers, on in zip(POLICIES.values(), in_force, strict=True) if on]
        disease.pars.beta_layer = {
            layer: beta * np.prod([layers.get(layer, 1) for layers in standing])
            for layer, beta in usual.items()
        }
        sim.run_one_step()
    results = (disease.results[name].values for name in ("new_diagnoses", "new_deaths"))
    return np.stack([values[first : sim.ti] for values in results], axis=1)
