"""The tools that users would otherwise choose. They need the `benchmarks` extra."""

import warnings
from functools import partial

import numpy as np
import pandas as pd

from benchmarks.reference import data_folder
from benchmarks.speed.service import Rows
from benchmarks.speed.timing import ms, timed, typical
from model.core.options import TrainingOptions
from model.ingest.options import ReadOptions
from model.ingest.read import read_folder
from model.scenarios.request import Scenario
from model.scenarios.resolve import resolve
from model.scenarios.trajectories import compute
from model.training.train import train

RUNS = 10
"""Of each side. Far fewer than our draws, and about the fewest that give an interval."""


def _covasim() -> Rows:
    import covasim

    def run(seed: int, factor: float) -> float:
        cut = covasim.change_beta(days=0, changes=factor)
        sim = covasim.Sim(n_days=84, interventions=cut, rand_seed=seed, verbose=0)
        sim.run()
        return float(sim.results["cum_infections"][-1])

    def scenario() -> np.ndarray:
        return np.quantile([run(seed, 0.8) - run(seed, 1) for seed in range(RUNS)], [0.05, 0.95])

    run(0, 1)
    what = f"Covasim: 12 weeks in one region of 20,000 agents, from {RUNS} pairs of runs"
    yield what, ms(timed(scenario))


def _proposition_99() -> Rows:
    import diff_diff

    path = next((data_folder() / "upstream" / "synth-inference").rglob("california_prop99.csv"))
    rows = pd.read_csv(path, sep=";")
    rows["ever"] = rows.groupby("State")["treated"].transform("max")
    columns = ("PacksPerCapita", "ever", "State", "Year", list(range(1989, 2001)))
    with warnings.catch_warnings(action="ignore"):
        fit = partial(diff_diff.SyntheticDiD(variance_method="placebo", seed=0).fit, rows, *columns)
        yield "Proposition 99: synthetic DiD, with its placebo standard error", ms(typical(fit, 3))

    panel = read_folder(path, ReadOptions(columns={"State": "region"})).panel
    trained = train(panel, TrainingOptions())
    question = Scenario.model_validate({"model": "prop99", "edits": [{"op": "remove"}]})
    training = typical(partial(train, panel, TrainingOptions()), 3)
    yield "Proposition 99: our training, with its backtest and placebos", ms(training)
    answer = typical(lambda: compute(resolve(question, panel, trained.card), trained.forecaster))
    yield "Proposition 99: each of our answers after that", ms(answer)


def rows() -> Rows:
    yield from _covasim()
    yield from _proposition_99()
