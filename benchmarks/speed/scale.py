"""Simulated datasets of 300 and 3,000 regions, with 12 policies, 365 days and sparse flows."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.speed.chores import chores, peak_memory
from benchmarks.speed.service import answer_times, long_job, scenarios, until_warm
from benchmarks.speed.timing import latencies, ms, timed
from benchmarks.speed.waits import new_as_of
from model.ingest.export import write_folder
from model.simulators.epidemic import WorldSpec, simulate
from tests.servers import Deployment


def _measure(folder: Path, regions: int) -> Iterator[tuple[str, str]]:
    world = simulate(WorldSpec(seed=0, regions=regions, days=365, policies=12))
    write_folder(world.panel, folder / "files", world.regions)
    with Deployment(folder) as server:
        yield "upload", ms(timed(partial(server.start_api().upload, "large", folder / "files")))
        yield "default training", long_job(server, "/v1/trainings", "large")
        four, twelve = (scenarios(world.panel, weeks, 0, "large") for weeks in (4, 12))
        yield "warm after the training", ms(timed(partial(until_warm, server, 1)))
        yield "first answer", ms(answer_times(server, four, 1)[0])
        yield "fresh answer, 4 weeks", latencies(answer_times(server, four, 15), 100)
        yield "fresh answer, 12 weeks", latencies(answer_times(server, twelve, 15), 100)
        yield "a new `as_of`", new_as_of(server, world.panel, "large")
        yield "most memory in a process", f"{peak_memory(server):.2f} GB"
        if regions == 3000:
            yield from chores(server, next(twelve))


def rows(folder: Path) -> Iterator[tuple[str, str]]:
    for regions in (300, 3000):
        for what, measured in _measure(folder / str(regions), regions):
            yield f"{regions:,} regions: {what}", measured
