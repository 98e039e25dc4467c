"""The speed of the engine alone, on the GPU if there is one: `python -m benchmarks.speed.engine`.

It needs only `model/` and its dependencies, and so runs on simulated worlds: one of the size of
the authors' code (47 regions, 58 policies and 21 days), and one of the US data's.
"""

from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import torch

from benchmarks.fitting import fitted
from benchmarks.report import table
from benchmarks.speed.timing import ms, typical
from benchmarks.worlds import flips
from model.compute.device import best_device
from model.core.forecaster import Alternative, Totals
from model.core.options import TrainingOptions
from model.core.panel import Panel
from model.core.trained import Trained
from model.scenarios.numbers.draws import interval
from model.scenarios.numbers.totals import summarise
from model.simulators.epidemic import WorldSpec, simulate
from model.training import checkpoint
from model.training.train import train

DAYS, BATCH, ORIGIN = 21, 8, 200
SCENARIOS = 2000

Rows = Iterator[tuple[str, str]]


def seconds(work: Callable[[], object], repeats: int) -> float:
    def finished() -> None:
        work()
        if torch.cuda.is_available():
            torch.cuda.synchronize()

    return typical(finished, repeats)


def paper_rows(panel: Panel) -> Rows:
    method = fitted(panel, "cagode-paper", {"steps": 2, "substeps": 1}, outcomes=["cases"])
    network, generator = method.baseline.members[0], torch.Generator()
    chosen = np.stack([np.zeros(BATCH, int), ORIGIN + 3 * np.arange(BATCH)], 1)
    batch = method.baseline.training_windows(panel).gather(chosen, DAYS)
    optimiser = torch.optim.AdamW(network.parameters())

    def step() -> None:
        network.train()
        optimiser.zero_grad()
        network.loss(batch, 1, generator).backward()
        optimiser.step()

    with torch.no_grad():
        each = seconds(lambda: network.predict_flows(batch), 5) / BATCH
    yield "`cagode-paper`, a trajectory in a batch of 8, one RK4 step a day", ms(each)
    yield "`cagode-paper`, a training step on 8 windows", ms(seconds(step, 3))


def default_rows(panel: Panel) -> Rows:
    method = fitted(panel, "cagode", {"steps": 12}, outcomes=["cases"])
    calendars = [panel.held(ORIGIN + DAYS) for _ in panel.policies]
    for policy, calendar in enumerate(calendars):
        calendar[ORIGIN:, :, policy] = 1 - calendar[ORIGIN:, :, policy]
    alternatives = [Alternative.of(panel, calendar, ORIGIN) for calendar in calendars]
    each = seconds(lambda: list(method.roll_out(panel, alternatives)), 5) / len(alternatives)
    yield f"`cagode`, a scenario with all of its {method.spec.draws} draws, batched", ms(each)
    chosen = np.stack([np.zeros(32, int), ORIGIN + np.arange(32)], 1)
    windows, network = method.baseline.training_windows(panel), method.baseline.members[0]
    with torch.no_grad():
        whole = seconds(lambda: network.predict(windows.gather(chosen, DAYS), None), 10)
    yield (
        "`cagode`, a trajectory through encoder, ODEs and decoder, batched",
        ms(whole / len(chosen)),
    )


def us_sized_rows(panel: Panel) -> Rows:
    trained = train(panel, TrainingOptions())
    yield "Default training at the US data's size", f"{trained.card.seconds:.0f} s"
    forecaster, alternatives = trained.forecaster, flips(panel, SCENARIOS, days=28)
    whole = seconds(
        lambda: summarise(forecaster.totals(panel, alternatives), forecaster.credited), 2
    )
    yield "Distinct 4-week scenarios with intervals", f"{SCENARIOS / whole:,.0f} a second"
    if best_device().type != "cpu":
        some = alternatives[:200]
        gap = _gap(
            forecaster.totals(panel, some), _on_the_cpu(trained).forecaster.totals(panel, some)
        )
        yield "Largest gap to the CPU's bounds, as a share of their width", f"{gap:.1e}"


def _on_the_cpu(trained: Trained) -> Trained:
    with TemporaryDirectory() as folder:
        checkpoint.save(trained, Path(folder))
        loaded = checkpoint.load(Path(folder))
    loaded.forecaster.cpu()
    return loaded


def _gap(ours: Totals, theirs: Totals) -> float:
    found, (median, lower, upper) = interval(ours.effect), interval(theirs.effect)
    return float((np.abs(found - [median, lower, upper]) / (upper - lower + 1)).max())


def rows() -> Rows:
    panel = simulate(WorldSpec(seed=0, regions=47, days=264, policies=58)).panel
    yield from default_rows(panel)
    yield from paper_rows(panel)
    yield from us_sized_rows(simulate(WorldSpec(seed=0, regions=51, days=345, policies=12)).panel)


if __name__ == "__main__":
    table([f"On the {best_device().type}", "Measured"], rows())
