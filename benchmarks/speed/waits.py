"""What surrounds a warm answer: first steps, decisions, a new `as_of`, and a long history."""

import json
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.reference import us_folder, us_panel
from benchmarks.speed.chores import command, peak_memory
from benchmarks.speed.service import Rows, answer_times, scenarios, until_warm
from benchmarks.speed.timing import ms, timed
from model.core.panel import Panel
from model.ingest.export import write_folder
from model.simulators import policy
from model.simulators.epidemic import WorldSpec, simulate
from tests.servers import Deployment
from whatif import Client

FROM_SEPTEMBER = {"policy": "mask_mandate", "start": "2020-09-01"}
LIFT = {"op": "remove", **FROM_SEPTEMBER}
RULE = {"op": "rule", **FROM_SEPTEMBER, "outcome": "cases", "on_above": 200, "off_below": 50}
STRAIN = {"op": "assume", "name": "strain", "ratio": [1.2, 1.5], "start": "2020-09-01"}
FEATURES = {
    "a plain scenario": {"edits": [LIFT]},
    "A against B": {"edits": [LIFT], "against": [{"op": "scale", "factor": 0.5, **FROM_SEPTEMBER}]},
    "a threshold in one region": {"edits": [LIFT], "over": ["CA"], "thresholds": {"cases": 2e4}},
    "a new strain": {"edits": [STRAIN]},
    "a rule": {"edits": [RULE]},
}


def _seconds(seconds: float) -> str:
    return f"{seconds:.1f} s"


def new_as_of(server: Deployment, panel: Panel, model: str) -> str:
    """The median of three questions that look back four weeks, each from a day of its own."""
    questions = (
        {
            "model": model,
            "edits": [{"op": "remove", "start": str(panel.date_of(panel.steps - back - 28))}],
            **dict.fromkeys(("as_of", "end"), str(panel.date_of(panel.steps - back))),
        }
        for back in (10, 20, 30)
    )
    return ms(np.median(answer_times(server, questions, 3)))


def _first_steps(folder: Path) -> Rows:
    world, home = policy.simulate(policy.PolicySpec(regions=50, steps=40)), Deployment(folder)
    write_folder(world.panel, folder / "laws")
    question = {"model": "laws", "edits": [{"op": "remove", "policy": world.panel.policies[0]}]}
    (folder / "laws.json").write_text(json.dumps(question))
    run = partial(command, home)
    steps = (
        ("data", "add", "laws", folder / "laws"),
        ("train", "laws"),
        ("run", folder / "laws.json"),
    )
    with home:
        yield "`whatif demo`", _seconds(timed(partial(run, "demo", "--no-serve")))
        whole = sum(timed(partial(run, *words)) for words in steps)
        yield "50 regions by 40 years: three commands from the files to an answer", _seconds(whole)


def _questions(folder: Path) -> Rows:
    policies = us_panel().policies
    with Deployment(folder) as server, Client(server.start_api().url) as client:
        server.upload("us", us_folder())
        yield "quick training, in a new worker", _seconds(timed(partial(server.train, "us")))
        until_warm(server, 1)
        for name, fields in FEATURES.items():
            asked = ({"model": "us", "end": f"2020-11-{day}", **fields} for day in range(20, 27))
            yield f"12 weeks, {name}", ms(np.median(answer_times(server, asked, 7)))
        asked = scenarios(us_panel(), 4, 0)
        times = [timed(lambda: client.answer(next(asked))) for _ in range(50)]
        yield "4 weeks, through the Python client", ms(np.median(times))
        year = {"model": "us", "start": "2020-03-01", "end": "2020-12-31"}
        plans = {"model": "us", "candidates": [{"policy": p} for p in policies], "budget": 8000}
        for name, path, body in (
            ("attribution of 12 policies, March to December", "/v1/attributions", year),
            ("search for plans among 12 policies", "/v1/recommendations", plans),
        ):
            yield name, _seconds(timed(lambda p=path, b=body: server.finish(server.submit(p, b))))


def _long_history(folder: Path, regions: int) -> Iterator[tuple[str, str]]:
    # Longer than `whatif simulate` offers.
    world = simulate(WorldSpec(seed=0, regions=regions).model_copy(update={"days": 3000}))
    write_folder(world.panel, folder / "files", world.regions)
    with Deployment(folder) as server:
        server.start_api().upload("long", folder / "files")
        began, job = time.perf_counter(), server.submit("/v1/trainings", {"dataset": "long"})
        server.job_when(job, lambda found: found["stage"])
        first = time.perf_counter() - began
        while server.job(job)["status"] == "running":
            time.sleep(0.5)
        server.finish(job)
        whole = f"{time.perf_counter() - began:.0f} s, {peak_memory(server):.2f} GB"
        yield "default training", f"{whole}; first progress after {_seconds(first)}"
        until_warm(server, 1)
        yield "a new `as_of`", new_as_of(server, world.panel, "long")


def rows(folder: Path) -> Rows:
    def room(name: str) -> Path:
        (folder / name).mkdir()
        return folder / name

    yield from _first_steps(room("first"))
    for what, measured in _questions(room("us")):
        yield f"US data: {what}", measured
    for regions in (50, 500):
        for what, measured in _long_history(room(str(regions)), regions):
            yield f"{regions} regions by 3,000 days: {what}", measured
