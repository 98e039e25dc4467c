"""What the real panels cannot show, on simulated ones: `python -m benchmarks.panels.simulated`."""

import argparse
import time

import numpy as np

from benchmarks.panels.answers import effects
from benchmarks.report import table
from model.simulators.policy import PolicySpec, simulate

WORLDS = {
    "One law": {},
    "Every region adopts in turn": {"treated": 40},
    "Effects differ widely": {"variation": 1},
    "Doses and repeals": {"doses": True, "repeals": True},
    "Spillover": {"spillover": 0.5},
    "Three laws, a covariate, 15% missing": {"policies": 3, "covariate": True, "missing": 0.15},
    "Small counts": {"outcome": "overdoses"},
    "Monthly, negative values": {"step": "month", "steps": 96, "outcome": "wage_growth_rate"},
    "Ten years": {"steps": 10, "regions": 20},
    "Everywhere at once": {"treated": 40, "staggered": False},
    "Two regions": {"regions": 2},
    "A single series": {"regions": 1},
}
LARGE = {
    "50 regions, 40 years": {"regions": 50, "steps": 40},
    "3,000 regions, 40 years": {"regions": 3000, "steps": 40},
    "50 regions, 750 days": {"regions": 50, "steps": 750, "step": "day"},
    "50 regions, 3,000 days": {"regions": 50, "steps": 3000, "step": "day"},
}


def score(spec: PolicySpec) -> tuple[float, float, bool, float]:
    world = simulate(spec)
    calendar = world.panel.calendar
    without = calendar * (np.arange(spec.policies) > 0)
    truth = (world.replay(calendar) - world.replay(without))[..., 0].sum(0)
    drawn = effects(world.panel).sum(0)
    lower, median, upper = np.quantile(drawn.sum(0) / truth.sum(), [0.05, 0.5, 0.95])
    low, high = np.quantile(drawn, [0.05, 0.95], axis=1)
    own = ((low <= truth) & (truth <= high))[calendar[..., 0].any(0)]
    return median, upper - lower, lower <= 1 <= upper, own.mean()


def row(name: str, seeds: range) -> list[object]:
    specs = (PolicySpec(seed=seed, **{"policies": 1} | WORLDS[name]) for seed in seeds)
    median, width, held, own = np.array([score(spec) for spec in specs]).T
    return [
        name,
        *(f"{np.median(x):.2f}" for x in (median, width)),
        *(f"{x.mean():.0%}" for x in (held, own)),
    ]


def seconds(name: str) -> list[object]:
    panel, began = simulate(PolicySpec(policies=1, **LARGE[name])).panel, time.process_time()
    effects(panel)
    return [name, f"{time.process_time() - began:.1f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--worlds", type=int, default=10)
    parser.add_argument("--seed", type=int, default=1000)
    given = parser.parse_args()
    seeds = range(given.seed, given.seed + given.worlds)
    header = ["World", "Estimate over truth", "Width", "Totals held", "Regions held"]
    table(header, (row(name, seeds) for name in WORLDS))
    table(["A fit and an answer", "CPU seconds"], map(seconds, LARGE))


if __name__ == "__main__":
    main()
