"""The CAG-ODE paper's multi-region tumour tables: `python -m benchmarks.paper_tumours --help`."""

import json
from argparse import ArgumentParser, Namespace
from dataclasses import dataclass, replace
from itertools import product

import numpy as np
from jaxtyping import Float

from benchmarks.predictors import Predict, after_fitting, last_value, spec_for
from benchmarks.report import table
from model.core.panel import Panel
from model.core.spans import Spans
from model.core.spec import Spec
from model.methods.registry import build
from model.simulators.tumour import Cohort, CohortSpec, simulate

OBSERVED, STRIDE, GAMMA = 7, 3, 4
FLIPPED = (0.25, 0.5, 0.75)
SCALED = {"solver": "euler", "substeps": 1, "horizon": 14, "steps": 1500, "time_unit": 3}
"""Cut down to train in about a minute. A batch is the paper's: 8 patients of 15 regions."""

VARIANTS: dict[str, tuple[str, dict[str, float]]] = {
    "cagode": ("cagode", {}),
    "cagode-paper": ("cagode-paper", {}),
    "no interference balancing": ("cagode-paper", {"interference_weight": 0}),
    "no treatment balancing": ("cagode-paper", {"treatment_weight": 0}),
    "no balancing": ("cagode-paper", {"treatment_weight": 0, "interference_weight": 0}),
    "no attention": ("cagode-paper", {"attention": False}),
    "no treatments (CG-ODE)": ("cagode-paper", {"treatments": False}),
    "no fixed own edge": ("cagode-paper", {"own_share": 0}),
}


@dataclass(frozen=True)
class Experiment:
    regions: int
    days: int
    horizons: tuple[int, ...]
    variants: tuple[str, ...]

    def cohort(self, seed: int, patients: int) -> Cohort:
        gammas = {"chemo_gamma": GAMMA, "radio_gamma": GAMMA}
        return simulate(
            CohortSpec(seed=seed, patients=patients, regions=self.regions, days=self.days, **gammas)
        )


EXPERIMENTS = {
    "short": Experiment(15, 60, (14, 21, 28), tuple(VARIANTS)),
    "long": Experiment(5, 120, (35, 49, 63), ("cagode", "cagode-paper")),
}


class WholeWindows(Spec):
    """Trains as the paper does, only on windows with all their observed days.

    Earlier ones hold volumes so large that, on z-scores, they would drown the rest.
    """

    @property
    def history_steps(self) -> int:
        return OBSERVED


def predictor(name: str, panel: Panel, seed: int, tuning: dict[str, float]) -> Predict:
    method, changes = VARIANTS[name]
    if method == "cagode":
        return after_fitting(build(spec_for(panel, method, seed, changes)), panel)
    spec = spec_for(panel, method, seed, SCALED | tuning | changes)
    return after_fitting(build(WholeWindows(**dict(spec))), panel)


def squared_errors(
    predict: Predict, cohort: Cohort, horizons: tuple[int, ...]
) -> Float[np.ndarray, "horizon measure calendar"]:
    """Mean squares of the volume's error, the effect's error and the true effect.

    The calendars are the factual one, then one for each share of the coming treatments flipped.
    """
    panel, rng = cohort.panel, cohort.spec.stream("flips")
    found: dict[int, list[np.ndarray]] = {horizon: [] for horizon in horizons}
    for origin in range(OBSERVED, panel.steps - min(horizons) + 1, STRIDE):
        factual, start = panel.calendar[: origin + max(horizons)], origin - OBSERVED
        chance = rng.random(factual.shape)
        chance[:origin] = 1
        calendars = [np.where(chance < share, 1 - factual, factual) for share in (0, *FLIPPED)]
        history = replace(
            panel,
            first=panel.date_of(start),
            values=panel.values[start:origin],
            spans=Spans.of(factual[start:origin]),
        )
        guess = predict(history, [calendar[start:] for calendar in calendars])
        truth = np.stack([cohort.replay(calendar)[origin:, :, 0] for calendar in calendars])
        missed = guess - truth
        squares = np.stack([missed, missed - missed[0], truth - truth[0]]) ** 2
        for horizon in horizons:
            if origin + horizon <= panel.steps:
                found[horizon].append(squares[:, :, :horizon].mean((2, 3)))
    return np.array([np.mean(windows, axis=0) for windows in found.values()])


def run(experiment: Experiment, given: Namespace) -> None:
    horizons, results = experiment.horizons, {}
    for name in ["last value", *(v for v in experiment.variants if v in given.variants)]:
        by_seed = []
        for seed in range(given.seed, given.seed + given.seeds):
            predict = last_value
            if name in VARIANTS:
                panel = experiment.cohort(seed, given.patients).panel
                predict = predictor(name, panel, seed, given.changes)
            by_seed.append(squared_errors(predict, experiment.cohort(seed + 500, 60), horizons))
        results[name] = np.sqrt(np.mean(by_seed, axis=0))

    flips = [f"{days} days, {share:.0%}" for days, share in product(horizons, FLIPPED)]
    print(f"{experiment.regions} regions, {experiment.days} days. Factual RMSE, in cm³:\n")
    table(
        ["Method", *(f"{days} days" for days in horizons)],
        ([name, *r[:, 0, 0].tolist()] for name, r in results.items()),
    )
    print("Counterfactual RMSE, by the share of treatments flipped:\n")
    table(
        ["Method", *flips], ([name, *r[:, 0, 1:].ravel().tolist()] for name, r in results.items())
    )
    print('Effect error: the RMSE of the effect over its RMS, so that "no effect" scores 1:\n')
    table(
        ["Method", *flips],
        ([name, *(r[:, 1, 1:] / r[:, 2, 1:]).ravel().tolist()] for name, r in results.items()),
    )


def main() -> None:
    parser = ArgumentParser()
    parser.add_argument("--experiments", nargs="+", choices=EXPERIMENTS, default=list(EXPERIMENTS))
    parser.add_argument("--variants", nargs="+", choices=VARIANTS, default=list(VARIANTS))
    parser.add_argument("--seed", type=int, default=1000, help="seeds under 100 were developed on")
    parser.add_argument("--seeds", type=int, default=2)
    parser.add_argument("--patients", type=int, default=200, help="to train on")
    parser.add_argument("--changes", type=json.loads, default={}, help="to cagode-paper, as JSON")
    given = parser.parse_args()
    for name in given.experiments:
        run(EXPERIMENTS[name], given)


if __name__ == "__main__":
    main()
