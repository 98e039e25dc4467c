"""The paper's Table 1 on COVID-19: `python -m benchmarks.paper_covid --help`.

The test windows are the authors': the last five at stride 3, with 7 days observed. One model is
trained on the days before the earliest of them, at any horizon, so no target lies inside one.
"""

import json
from argparse import ArgumentParser
from collections.abc import Callable, Iterator

import numpy as np
import torch

from benchmarks.balance import latent_states, plot, readability
from benchmarks.fitting import fitted
from benchmarks.reference import paper_panel
from benchmarks.report import table
from model.core.forecaster import roll_out_calendar
from model.core.panel import Panel
from model.methods.method import Method
from model.networks.cagode.network import CagOde

HORIZONS, OBSERVED, STRIDE = (7, 14, 21), 7, 3
STRONG = "balancing at 10 times the outcome loss"
ABLATIONS = {
    "without interference balancing": {"interference_weight": 0},
    "without treatment balancing": {"treatment_weight": 0},
    "without either": {"interference_weight": 0, "treatment_weight": 0},
    STRONG: {"outcome_weight": 1, "treatment_weight": 10, "interference_weight": 10},
    "without attention": {"attention": False},
    "without treatments (CG-ODE)": {"treatments": False},
}


def origins(panel: Panel, horizon: int) -> range:
    return range(OBSERVED, panel.steps - horizon + 1, STRIDE)[-5:]


def rmse(panel: Panel, predict: Callable[[int, int], np.ndarray]) -> list[float]:
    """Of daily cases, pooled over windows, days and regions; by horizon, then their mean."""
    cases, found = panel.series(["cases"])[..., 0], []
    for days in HORIZONS:
        missed = [
            predict(origin, days) - cases[origin : origin + days] for origin in origins(panel, days)
        ]
        found.append(float(np.sqrt(np.nanmean(np.square(missed)))))
    return [*found, float(np.mean(found))]


def method_rmse(panel: Panel, method: Method) -> list[float]:
    def predict(origin: int, days: int) -> np.ndarray:
        rollout = roll_out_calendar(
            method, panel.head(origin), panel.calendar[: origin + days], origin
        )
        return np.median(rollout.scenario[0], -1)

    return rmse(panel, predict)


@torch.no_grad()
def flow_error(panel: Panel, method: Method) -> float:
    """The edge decoder's absolute error on weekly mean flows, over that of last week's flows."""
    network, errors = method.baseline.members[0], np.zeros(2)
    assert isinstance(network, CagOde)
    windows = method.baseline.training_windows(panel)
    for origin in origins(panel, 21):
        batch = windows.gather(np.array([[0, origin]]), 21)
        daily = network.predict_flows(batch).repeat_interleave(network.config.interval, 1)[:, :21]
        ours, truth = (x.unflatten(1, (3, 7)).mean(2) for x in (daily, batch.future_flows))
        last = batch.past_flows[:, -7:].mean(1, keepdim=True)
        errors += [float((guess - truth)[..., 1:].abs().sum()) for guess in (ours, last)]
    return float(errors[0] / errors[1])


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--method", default="cagode")
    parser.add_argument("--changes", type=json.loads, default={}, help="to the configuration, JSON")
    parser.add_argument("--ablations", action="store_true")
    parser.add_argument("--seeds", type=int, default=3)
    given, panel = parser.parse_args(), paper_panel()
    cases, seen = panel.series(["cases"])[..., 0], panel.head(origins(panel, max(HORIZONS))[0])

    variants, states = {given.method: {}, **(ABLATIONS if given.ablations else {})}, {}

    def rows() -> Iterator[list[object]]:
        naive = rmse(panel, lambda origin, _: cases[origin - OBSERVED : origin].mean(0))
        yield ["Trailing 7-day mean", *naive, "", "", ""]
        for name, changes in variants.items():
            found = []
            for seed in reversed(range(given.seeds)):
                method = fitted(
                    seen, given.method, given.changes | changes, outcomes=["cases"], seed=seed
                )
                states[name] = latent_states(seen, method)
                scores = [flow_error(panel, method), readability(*states[name])]
                found.append([*method_rmse(panel, method), *scores])
            *errors, flows, auc = np.mean(found, 0).tolist()
            means = [row[len(HORIZONS)] for row in found]
            yield [name, *errors, f"{min(means):,.0f} to {max(means):,.0f}", flows, auc]

    header = ["RMSE", *(f"{days} days" for days in HORIZONS), "Mean", "Over seeds"]
    table([*header, "Flow error / last week's", "Policies read from the state, AUC"], rows())
    if given.ablations and given.method == "cagode-paper":
        plot(seen, {name: states[name] for name in ("without either", given.method, STRONG)})


if __name__ == "__main__":
    main()
