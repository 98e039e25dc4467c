"""The service on the US data, embedded and with Celery workers, over HTTP."""

import json
import re
import subprocess
import time
from collections.abc import Iterator
from datetime import date, timedelta
from pathlib import Path

import numpy as np

from benchmarks.reference import us_folder, us_panel
from benchmarks.speed.chores import chores, peak_memory
from benchmarks.speed.timing import latencies, ms, timed
from model.core.panel import Panel
from tests.processes import RedisServer
from tests.servers import Deployment, ok

WARM = "model is warm"

Rows = Iterator[tuple[str, str]]


def scenarios(panel: Panel, weeks: int, seed: int, model: str = "us") -> Iterator[dict]:
    """Distinct scenarios that each change the calendar: in one region, in ten, or in all."""
    rng, seen = np.random.default_rng(seed), set()
    while True:
        day, policy = int(rng.integers(60, panel.steps)), int(rng.integers(len(panel.policies)))
        count = int(rng.choice([1, 10, len(panel.regions)]))
        regions = np.sort(rng.choice(len(panel.regions), count, replace=False))
        if (key := (day, policy, *regions)) in seen:
            continue
        seen.add(key)
        start: date = panel.date_of(day)
        edit = {
            "op": "remove" if panel.calendar[day, regions[0], policy] else "add",
            "policy": panel.policies[policy],
            "regions": [panel.regions[i] for i in regions],
            "start": str(start),
        }
        yield {"model": model, "edits": [edit], "end": str(start + timedelta(7 * weeks - 1))}


def answer_times(server: Deployment, questions: Iterator[dict], count: int) -> list[float]:
    def ask() -> None:
        server.post("/v1/scenarios", next(questions)).raise_for_status()

    return [timed(ask) for _ in range(count)]


def until_warm(server: Deployment, workers: int) -> None:
    while server.api.output.count(WARM) < workers:
        time.sleep(0.1)


def _load(server: Deployment, path: str, body: dict | None, connections: int) -> float:
    """Requests a second, from wrk."""
    script = server.folder / "request.lua"
    post = f'wrk.method="POST"; wrk.body=[==[{json.dumps(body)}]==]; '
    script.write_text(post + 'wrk.headers["Content-Type"]="application/json"' if body else "")
    command = ["wrk", "-t1", f"-c{connections}", "-d3s", "-s", script, server.url + path]
    output = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    assert "Non-2xx" not in output, output
    return float(re.findall(r"Requests/sec:\s+(\S+)", output)[0])


def _answers(server: Deployment, panel: Panel, seed: int) -> Rows:
    four, twelve = scenarios(panel, 4, seed), scenarios(panel, 12, seed)
    yield "first answer", ms(answer_times(server, four, 1)[0])
    yield "fresh answer, 4 weeks", latencies(answer_times(server, four, 300), 99)
    yield "fresh answer, 12 weeks", latencies(answer_times(server, twelve, 200), 99)
    server.ask(cached := next(four))
    bare, single = _load(server, "/healthz", None, 1), _load(server, "/v1/scenarios", cached, 1)
    yield "cached answer", f"{1e3 / single:.2f} ms, {bare / single:.1f} times a bare route"
    yield (
        "cached answers, 16 connections",
        f"{_load(server, '/v1/scenarios', cached, 16):,.0f} a second",
    )

    def batch(count: int) -> str:
        return server.submit("/v1/batches", {"scenarios": [next(four) for _ in range(count)]})

    def whole_batch() -> None:
        server.finish(job := batch(3000))
        server.client.get(f"/v1/batches/{job}/results?format=csv").raise_for_status()

    yield "batch of 3,000 distinct 4-week scenarios", f"{3000 / timed(whole_batch):.0f} a second"

    def under_way(job: str) -> str:
        server.job_when(job, lambda found: found["progress"] > 0)
        return job

    training = under_way(server.submit("/v1/trainings", {"dataset": "us", "name": "other"}))
    jobs = [training, under_way(batch(6000))]
    times = answer_times(server, four, 150)
    assert all(server.job(job)["status"] == "running" for job in jobs)
    yield "fresh answer beside a batch and a training", latencies(times, 95)
    for job in jobs:
        ok(server.client.delete(f"/v1/jobs/{job}"))


def long_job(server: Deployment, path: str, name: str) -> str:
    """Run a job on a dataset with default settings, and say what it took."""
    began, peak = time.perf_counter(), 0.0
    job = server.submit(path, {"dataset": name})
    while server.job(job)["status"] in ("queued", "running"):
        peak = max(peak, peak_memory(server))
        time.sleep(0.5)
    server.finish(job)
    return f"{time.perf_counter() - began:.0f} s, {peak:.2f} GB"


def rows(folder: Path) -> Rows:
    panel = us_panel()
    with Deployment(folder, rollout_processes=2) as server:
        yield "API ready", ms(timed(server.start_api))
        yield "US data: upload", ms(timed(lambda: server.upload("us", us_folder())))
        yield "US data: default training", long_job(server, "/v1/trainings", "us")
        until_warm(server, 2)
        for what, measured in _answers(server, panel, 0):
            yield f"Embedded: {what}", measured
        for what, measured in chores(server, next(scenarios(panel, 12, 2))):
            yield f"US data: {what}", measured
        yield "US data: evaluation with four refits", long_job(server, "/v1/evaluations", "us")
    redis = RedisServer(folder).start()
    try:
        with Deployment(folder, redis_url=redis.url) as server:
            *rollouts, _ = map(server.start_worker, ("rollout", "rollout", "train"))
            for worker in rollouts:
                worker.wait_for(WARM)
            for what, measured in _answers(server.start_api(), panel, 1):
                yield f"Celery: {what}", measured
    finally:
        redis.process.kill()
