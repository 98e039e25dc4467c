"""Effects on simulated epidemics against the truth: `python -m benchmarks.effects --help`."""

import json
from argparse import ArgumentParser
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from benchmarks.fitting import fitted
from benchmarks.report import table
from benchmarks.worlds import ask, effect_error, removed, reorders, shifts
from model.core.forecaster import Forecaster
from model.simulators.epidemic import World, WorldSpec, simulate

KINDS = {
    "additive": {},
    "interacting": {"interaction": True, "fatigue": True},
    "tangled": {"harmful": True, "nested": True, "together": True, "policies": 8},
}


def origins(world: World) -> list[int]:
    return [world.panel.steps * tenths // 10 for tenths in (3, 5, 7)]


def removal_errors(world: World, forecaster: Forecaster, weeks: int) -> dict[str, float]:
    pairs = defaultdict(list)
    for start in origins(world):
        for policy, in_force in enumerate(world.panel.calendar[start].T > 0):
            answered = ask(world, forecaster, removed(world, [policy], start, weeks), start)
            for name, week, outcome in (
                ("week 4", 4, 0),
                ("week 12", 12, 0),
                ("deaths, week 12", 12, 1),
            ):
                if week <= weeks:
                    pairs[name].append(
                        tuple(x[in_force] for x in answered.log_ratios(week, outcome))
                    )
    return {name: effect_error(found) for name, found in pairs.items()}


def timing_errors(world: World, forecaster: Forecaster) -> dict[str, float]:
    """In the tenth week, by when the latest moved start is four weeks old."""
    pairs = defaultdict(list)
    for name, edits in (("shift", shifts), ("reorder", reorders)):
        for start in origins(world)[:2]:
            for calendar, regions in edits(world, start, 10):
                ratios = ask(world, forecaster, calendar, start).log_ratios(10)
                pairs[name].append(tuple(x[regions] for x in ratios))
    return {name: effect_error(found) for name, found in pairs.items()}


def spillover(world: World, forecaster: Forecaster) -> float:
    """Estimated over true effect on the other regions of lifting all policies in every fifth."""
    edited = np.arange(len(world.panel.regions)) % 5 == 0
    everything, totals = list(range(len(world.panel.policies))), np.zeros(2)
    for start in origins(world):
        answered = ask(world, forecaster, removed(world, everything, start, 6, edited), start)
        draws, truth = answered.total(6, ~edited)
        totals += np.median(draws), truth
    return float(totals[0] / totals[1])


def year_ahead(world: World, forecaster: Forecaster) -> float:
    """The worst factor, either way, on 52 weeks of cases with one policy removed."""
    start, factors = origins(world)[0], []
    for policy in range(len(world.panel.policies)):
        answered = ask(world, forecaster, removed(world, [policy], start, 52), start)
        draws, truth = answered.total(52)
        factors.append((1 + np.median(draws)) / (1 + truth))
    return float(np.exp(np.abs(np.log(factors)).max()))


def measure(world: World, forecaster: Forecaster) -> dict[str, float]:
    return {
        **removal_errors(world, forecaster, 12),
        **timing_errors(world, forecaster),
        "spillover, estimated / true": spillover(world, forecaster),
        "52 weeks, worst factor": year_ahead(world, forecaster),
    }


def arguments(worlds: int, regions: int, days: int) -> ArgumentParser:
    parser = ArgumentParser()
    parser.add_argument("--method", default="cagode")
    parser.add_argument("--seed", type=int, default=1000, help="seeds under 100 were developed on")
    parser.add_argument("--worlds", type=int, default=worlds)
    parser.add_argument("--regions", type=int, default=regions)
    parser.add_argument("--days", type=int, default=days)
    parser.add_argument("--changes", type=json.loads, default={}, help="to the configuration, JSON")
    return parser


def main() -> None:
    parser = arguments(worlds=10, regions=50, days=300)
    parser.add_argument("--kind", choices=KINDS, default="additive")
    parser.add_argument("--week-4-only", action="store_true")
    given = parser.parse_args()

    def results() -> Iterator[dict[str, float]]:
        for seed in range(given.seed, given.seed + given.worlds):
            spec = WorldSpec(seed=seed, regions=given.regions, days=given.days, **KINDS[given.kind])
            world = simulate(spec)
            forecaster = fitted(world.panel, given.method, given.changes)
            yield (
                removal_errors(world, forecaster, 4)
                if given.week_4_only
                else measure(world, forecaster)
            )

    found = list(results())
    values = np.array([list(row.values()) for row in found])
    rows = [[given.seed + i, *row] for i, row in enumerate(values.tolist())]
    table(["World", *found[0]], [*rows, ["mean", *values.mean(0).tolist()]])


if __name__ == "__main__":
    main()
