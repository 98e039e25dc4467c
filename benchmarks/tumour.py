"""The single-region tumour benchmark: `python -m benchmarks.tumour --help`."""

from argparse import ArgumentParser, Namespace
from collections import defaultdict
from collections.abc import Iterator
from functools import cache

import numpy as np

from benchmarks.plain import plain
from benchmarks.predictors import Predict, after_fitting, last_value, spec_for, true_equations
from benchmarks.readings import ABLATIONS
from benchmarks.report import table
from benchmarks.sliding_plans import SlidingTest, plan_volumes
from model.core.panel import Panel
from model.methods.registry import build
from model.simulators.tumour import Cohort, CohortSpec, simulate

Gammas = tuple[int, int]

CAUSAL_TRANSFORMER = {(0, 0): 0.789, (2, 2): 0.909, (4, 4): 1.436}
"""The best sliding-treatment figures at horizon 6 in its README."""
TABLE_3 = {
    (5, 5): (5.92, 6.23, 7.26, 7.02, 8.14),
    (5, 0): (2.02, 1.96, 2.26, 2.42, 2.58),
    (0, 5): (2.44, 2.32, 2.66, 2.48, 2.74),
}
"""TCFimt's own figures, 3 to 7 days ahead."""
PROTOCOLS = {"published": True, "confounded": False}
YARDSTICKS = {"last value": last_value, "true equations": true_equations}
DAYS = 5


def cohort(gammas: Gammas, seed: int, patients: int, unrelated: bool = False) -> Cohort:
    chemo, radio = gammas
    return simulate(
        CohortSpec(
            seed=seed,
            patients=patients,
            chemo_gamma=chemo,
            radio_gamma=radio,
            unrelated_assignment=unrelated,
        )
    )


def predictor(name: str, panel: Panel, seed: int) -> Predict:
    if name in YARDSTICKS:
        return YARDSTICKS[name]
    if name == "plain":
        return after_fitting(plain(spec_for(panel, "tcfimt", seed, {})), panel)
    return after_fitting(build(spec_for(panel, name, seed, {})), panel)


@cache
def test_of(gammas: Gammas, seed: int, protocol: str) -> tuple[Panel, SlidingTest]:
    tested = cohort(gammas, seed + 500, 1000, PROTOCOLS[protocol])
    return tested.panel, SlidingTest.of(tested, 7 if gammas in TABLE_3 else DAYS)


def scores(predict: Predict, gammas: Gammas, seed: int, protocol: str) -> list[float]:
    panel, test = test_of(gammas, seed, protocol)
    predicted = plan_volumes(predict, panel, test.truth.shape[1])
    errors = [test.rmse(predicted, days) for days in (range(3, 8) if gammas in TABLE_3 else [DAYS])]
    return [*errors, *test.accuracy(predicted, DAYS)]


def setting(gammas: Gammas, published: list[float], given: Namespace) -> Iterator[list[object]]:
    """Rows of means over the seeds, with the range of the last RMSE."""
    found = defaultdict(list)
    for seed in range(given.seed, given.seed + given.seeds):
        panel = cohort(gammas, seed, given.patients).panel
        for name in given.methods:
            predict = predictor(name, panel, seed)
            for protocol in PROTOCOLS:
                found[protocol, name].append(scores(predict, gammas, seed, protocol))
        for protocol in PROTOCOLS:
            found[protocol, None].append(test_of(gammas, seed, protocol)[1].constant_accuracy(DAYS))
        test_of.cache_clear()
    label, blank = "{}, {}".format(*gammas), [""] * (len(published) + 1)
    yield [label, "published", "as published", *published, "", "", ""]
    for protocol in PROTOCOLS:
        for name in given.methods:
            values = np.array(found[protocol, name])
            *errors, therapy, timing = values.mean(0).tolist()
            spread = f"{values[:, -3].min():.2f} to {values[:, -3].max():.2f}"
            accuracy = ["", ""] if name == "last value" else [therapy, timing]
            yield [label, protocol, name, *errors, spread, *accuracy]
        constant = np.mean(found[protocol, None], axis=0).tolist()
        yield [label, protocol, "best constant plan", *blank, *constant]


def ablation(given: Namespace) -> Iterator[list[object]]:
    gammas, seed = (4, 4), given.seed
    panel = cohort(gammas, seed, given.patients).panel
    for name, (changes, contrast) in ABLATIONS.items():
        method = build(spec_for(panel, "tcfimt", seed, {"members": 1, "steps": 500, **changes}))
        method.baseline.members[0].contrast = contrast
        yield [name, *scores(after_fitting(method, panel), gammas, seed, "confounded")]


def main() -> None:
    parser = ArgumentParser(description="RMSE is in percent of 1,150 cm³.")
    parts = ["causal-transformer", "table-3", "ablation"]
    parser.add_argument("--parts", nargs="+", choices=parts, default=parts)
    parser.add_argument(
        "--methods",
        nargs="+",
        choices=["tcfimt", "cagode", "plain", *YARDSTICKS],
        default=["tcfimt", "plain", *YARDSTICKS],
    )
    parser.add_argument("--seed", type=int, default=1000, help="seeds under 100 were developed on")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--patients", type=int, default=10_000, help="to train on")
    given = parser.parse_args()

    keys, accuracy = ["Gamma: chemo, radio", "Test", "Method"], ["Treatment", "Timing"]
    print(f"By chance, treatment accuracy is 0.5 and timing accuracy {1 / (2 * DAYS)}.\n")
    if "causal-transformer" in given.parts:
        table(
            [*keys, "RMSE at horizon 6", "Over seeds", *accuracy],
            (row for g, best in CAUSAL_TRANSFORMER.items() for row in setting(g, [best], given)),
        )
    if "table-3" in given.parts:
        table(
            [*keys, *(f"RMSE at {days}" for days in range(3, 8)), "Over seeds, at 7", *accuracy],
            (row for g, printed in TABLE_3.items() for row in setting(g, list(printed), given)),
        )
    if "ablation" in given.parts:
        table(["TCFimt", "RMSE at horizon 6", *accuracy], ablation(given))


if __name__ == "__main__":
    main()
