"""The speed of the engine alone, on the GPU if there is one: `python -m benchmarks.speed.engine`.

It needs only `model/` and its dependencies. The size is that of the authors' code: 47 regions,
58 policies and 21 days.
"""

from collections.abc import Callable, Iterator

import numpy as np
import torch

from benchmarks.fitting import fitted
from benchmarks.report import table
from benchmarks.speed.timing import ms, typical
from model.data.panel import Panel
from model.simulators.epidemic import WorldSpec, simulate

DAYS, BATCH, ORIGIN = 21, 8, 200


def seconds(work: Callable[[], object], repeats: int) -> float:
    def finished() -> None:
        work()
        if torch.cuda.is_available():
            torch.cuda.synchronize()

    return typical(finished, repeats)


def paper_rows(panel: Panel) -> Iterator[tuple[str, str]]:
    method = fitted(panel, "cagode-paper", {"steps": 2, "substeps": 1}, outcomes=["cases"])
    network, generator = method.members[0], torch.Generator()
    chosen = np.stack([np.zeros(BATCH, int), ORIGIN + 3 * np.arange(BATCH)], 1)
    batch = method.training_windows(panel).gather(chosen, DAYS)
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


def default_rows(panel: Panel) -> Iterator[tuple[str, str]]:
    method = fitted(panel, "cagode", {"steps": 12}, outcomes=["cases"])
    calendars = [panel.held(ORIGIN + DAYS) for _ in panel.policies]
    for policy, calendar in enumerate(calendars):
        calendar[ORIGIN:, :, policy] = 1 - calendar[ORIGIN:, :, policy]
    each = seconds(lambda: list(method.roll_out(panel, calendars, ORIGIN)), 5) / len(calendars)
    yield f"`cagode`, a scenario with all of its {method.spec.draws} draws", ms(each)
    chosen = np.stack([np.zeros(32, int), ORIGIN + np.arange(32)], 1)
    windows, network = method.training_windows(panel), method.members[0]
    with torch.no_grad():
        each = seconds(lambda: network.predict(windows.gather(chosen, DAYS), None), 10) / len(
            chosen
        )
    yield "`cagode`, a trajectory through encoder, ODEs and decoder, in a batch of 32", ms(each)


def rows() -> Iterator[tuple[str, str]]:
    panel = simulate(WorldSpec(seed=0, regions=47, days=264, policies=58)).panel
    yield from default_rows(panel)
    yield from paper_rows(panel)


if __name__ == "__main__":
    table(["On " + ("the GPU" if torch.cuda.is_available() else "the CPU"), "Measured"], rows())
