"""A server that two keys share: what one key's heaviest loads do to the other, and to the disk."""

import json
import socket
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from datetime import date, timedelta
from itertools import count, islice
from pathlib import Path

import numpy as np
import psutil
from sqlalchemy import text

from benchmarks.reference import us_folder, us_panel
from benchmarks.speed.service import Rows, answer_times, scenarios, until_warm
from benchmarks.speed.timing import ms, timed
from tests.processes import until
from tests.servers import Deployment, ok
from workers.store.keys import create_key

YEAR = {"model": "us", "start": "2020-03-15", "end": "2020-12-31"}
STOPPED = "job was cancelled"
Headers = dict[str, str]


def _beside(server: Deployment, questions: Iterator[dict], going_on: Callable[[], bool]) -> str:
    times = answer_times(server, questions, 1)
    while going_on():
        time.sleep(0.05)
        times += answer_times(server, questions, 1)
    return f"median {ms(np.median(times))}, longest of {len(times)} {ms(max(times))}"


def _for_seconds(seconds: float) -> Callable[[], bool]:
    end = time.monotonic() + seconds
    return lambda: time.monotonic() < end


def _loads(server: Deployment, heavy: Headers, questions: Iterator[dict]) -> Rows:
    days = count()

    def far_ahead() -> dict:
        """Each has another `as_of`, so nothing that was kept helps, and the longest window."""
        as_of = date(2020, 12, 31) - timedelta(next(days) % 200)
        edits = [{"op": "remove", "policy": "mask_mandate"}]
        return YEAR | {"edits": edits, "as_of": str(as_of), "end": str(as_of + timedelta(730))}

    candidates = [{"policy": name} for name in us_panel().policies]
    loads = {
        "three attributions": [
            ("attributions", YEAR | {"end": f"2020-12-{n}"}) for n in (29, 30, 31)
        ],
        "three searches": [
            ("recommendations", YEAR | {"candidates": candidates, "budget": n})
            for n in (7e3, 8e3, 9e3)
        ],
        "100 of the longest scenarios": [("scenarios", far_ahead()) for _ in range(100)],
        "a batch of the longest scenarios": [
            ("batches", {"scenarios": [far_ahead() for _ in range(2000)]})
        ],
    }
    for name, load in loads.items():
        for path, body in load:
            ok(server.post(f"/v1/{path}", body, 0, **heavy), 202)
        yield f"fresh answer beside {name}", _beside(server, questions, _for_seconds(4))
        stopped, began = server.api.output.count(STOPPED), time.monotonic()
        ok(server.post("/v1/jobs/cancel", {}, **heavy))
        until(lambda stopped=stopped: server.api.output.count(STOPPED) > stopped)
        yield "cancelling them frees a worker in", ms(time.monotonic() - began)


def _large_batch(server: Deployment, heavy: Headers, questions: Iterator[dict]) -> Rows:
    body = json.dumps({"scenarios": list(islice(questions, 1000)) * 100}).encode()
    api, headers = psutil.Process(server.api.pid), heavy | {"Content-Type": "application/json"}
    before, peak, health = api.memory_info().rss, 0, []

    def probe() -> bool:
        nonlocal peak
        peak = max(peak, api.memory_info().rss)
        health.append(timed(lambda: server.client.get("/healthz")))
        return not sent.done()

    with ThreadPoolExecutor() as pool:
        sent = pool.submit(server.client.post, "/v1/batches", content=body, headers=headers)
        yield "fresh answer while 100,000 scenarios are sent", _beside(server, questions, probe)
    ok(sent.result(), 202)
    growth = f"{(peak - before) / 1e6:.0f} MB more for {len(body) / 1e6:.0f} MB of JSON"
    yield "the API meanwhile", f"{growth}; /healthz at most {ms(max(health))}"

    key, job = heavy["Authorization"], sent.result().json()["id"]
    call = f"GET /v1/jobs/{job} HTTP/1.1\r\nHost: localhost\r\nAuthorization: {key}\r\n"
    with ExitStack() as stack:
        for _ in range(600):
            caller = socket.create_connection(("127.0.0.1", server.client.base_url.port))
            stack.enter_context(caller).sendall(f"{call}Prefer: wait=300\r\n\r\n".encode())
        yield "fresh answer beside 600 waiting callers", _beside(server, questions, _for_seconds(3))
    ok(server.post("/v1/jobs/cancel", {}, **heavy))


def _disk(server: Deployment, questions: Iterator[dict]) -> Rows:
    catalog = server.settings.home / "catalog.sqlite"
    with closing(server.open_home()) as home:
        for weeks in 4, 12, 42:
            last = date(2020, 3, 15) + timedelta(7 * weeks - 1)
            edits = [{"op": "remove", "policy": "schools_closed"}]
            answer = server.ask(YEAR | {"edits": edits, "end": str(last)})
            size = text("SELECT length(body) FROM answers WHERE id = :id")
            kept = home.catalog.rows(size, id=answer["id"])[0][0]
            yield f"kept for good of a {weeks}-week answer", f"{kept / 1e3:.1f} KB"
        with home.catalog.write() as db:
            db.exec_driver_sql(
                "WITH RECURSIVE copies(n) AS (VALUES (1) UNION ALL SELECT n + 1 FROM copies "
                "WHERE n < 20000) INSERT INTO answers SELECT n, model, dataset, n, 0, request, "
                "body FROM copies, (SELECT * FROM answers ORDER BY created DESC LIMIT 1 OFFSET 1)"
            )
    before, began = catalog.stat().st_size, time.monotonic()
    pruning = server.spawn(Path(sys.executable).with_name("whatif"), "prune", "--older-than", "1")
    yield (
        "fresh answer while 20,000 are pruned",
        _beside(server, questions, lambda: pruning.popen.poll() is None),
    )
    sizes = f"{before / 1e6:.0f} MB to {catalog.stat().st_size / 1e6:.0f} MB"
    yield "that pruning", f"{time.monotonic() - began:.0f} s; the catalog went from {sizes}"


def rows(folder: Path) -> Rows:
    with Deployment(folder, rollout_processes=2) as server:
        with closing(server.open_home()) as home:
            light, heavy = (
                {"Authorization": f"Bearer {create_key(home, name, 'operator')[1]}"}
                for name in ("light", "heavy")
            )
        server.start_api().client.headers.update(light)
        server.upload("us", us_folder())
        server.train("us")
        until_warm(server, 3)
        questions = scenarios(us_panel(), 4, 0)
        yield "fresh answer alone", _beside(server, questions, _for_seconds(2))
        yield from _loads(server, heavy, questions)
        yield from _large_batch(server, heavy, questions)
        yield from _disk(server, questions)
