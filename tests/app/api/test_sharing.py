"""Several keys on one server."""

import json
import socket
import tracemalloc
from contextlib import ExitStack, contextmanager, suppress

import pytest

from app.api.middleware.shares import AT_ONCE
from tests.processes import until
from tests.servers import lift_masks, ok, sprung
from workers.requests.batches.orders import BatchRequest, order_batch
from workers.requests.batches.reading import read_batch
from workers.settings import RELEASE


@pytest.fixture(scope="module")
def hog(department):
    return department.new_key("hog")


@pytest.fixture(scope="module")
def trap(department):
    return department.trap()


def jobs(department, query, **headers):
    return ok(department.client.get(f"/v1/jobs?{query}", headers=headers))


def cancel(department, wanted, status=200, **headers):
    return ok(department.post("/v1/jobs/cancel", wanted, **headers), status)


@contextmanager
def hogging(department, hog, trap):
    """The hog has reached each limit, with jobs whose first step never ends by itself."""
    model, pipe = trap
    for day in range(1, 5):
        ok(
            department.post("/v1/scenarios", lift_masks(f"2021-05-0{day}", model=model), 0, **hog),
            202,
        )
    ok(department.post("/v1/batches", {"scenarios": [lift_masks()] * 10}, 0, **hog), 202)
    with sprung(pipe) as end:
        try:
            yield
        finally:
            cancel(department, {}, **hog)

        def let_go():
            with suppress(BrokenPipeError):
                end.write(bytes(2**18))
                return False
            return True

        # The worker goes on reading, and so computing, until it is interrupted.
        until(let_go)


def test_one_keys_load_leaves_others_a_worker_and_their_own_limits(department, hog, trap):
    with hogging(department, hog, trap):
        ok(department.post("/v1/scenarios", lift_masks("2021-05-15"), 0, **hog), 429)
        ok(department.post("/v1/batches", {"scenarios": [lift_masks()]}, 0, **hog), 429)
        assert department.ask(lift_masks("2021-05-15"))["summary"]
        department.finish(department.submit("/v1/batches", {"scenarios": [lift_masks()] * 10}))
        assert len(jobs(department, "owner=hog&status=running")) == 1
        assert len(jobs(department, "owner=hog&status=queued")) == 4
    department.api.wait_for("had to be interrupted")


def test_jobs_are_found_and_cancelled_by_owner_kind_and_subject(department, hog, trap):
    with hogging(department, hog, trap):
        unfinished = "status=queued&status=running"
        theirs = jobs(department, f"owner=HOG&{unfinished}")
        assert [job["owner_name"] for job in theirs] == ["hog"] * 5
        assert jobs(department, f"mine=true&{unfinished}", **hog) == theirs
        assert jobs(department, f"mine=true&{unfinished}") == []
        assert len(jobs(department, f"subject={trap[0].upper()}&{unfinished}")) == 4
        assert len(jobs(department, f"subject=demo&{unfinished}")) == 5
        assert jobs(department, "subject=dem") == []
        assert "Did you mean 'hog'" in department.client.get("/v1/jobs?owner=hogg").text

        for others in {"owner": ["hog"]}, {"everyone": True}:
            cancel(department, others, 403)
        assert cancel(department, {}) == cancel(department, {}, **department.operator)
        assert jobs(department, f"owner=hog&{unfinished}") == theirs
        waiting = {"owner": ["hog"], "kind": ["scenario"], "status": ["queued"]}
        assert cancel(department, waiting, **department.operator) == {"cancelled": 3}


def test_callers_who_wait_hold_no_place_and_are_dropped_when_they_hang_up(department, hog, trap):
    with hogging(department, hog, trap):
        (job,) = jobs(department, "owner=hog&status=running")
        headers = hog | {"Host": "localhost", "Prefer": "wait=300", "X-Request-Id": "hung-up"}
        lines = [f"GET /v1/jobs/{job['id']} HTTP/1.1", *(f"{n}: {v}" for n, v in headers.items())]
        address = "127.0.0.1", department.client.base_url.port
        callers = [socket.create_connection(address) for _ in range(20)]
        for caller in callers:
            caller.sendall("\r\n".join([*lines, "", ""]).encode())
        assert ok(department.client.get("/v1/me", headers=hog))["name"] == "hog"
        for caller in callers:
            caller.close()
        until(lambda: department.api.output.count('"request_id": "hung-up"') == 20)


def test_requests_whose_body_never_comes_do_not_lock_their_key_out(department, hog):
    head = (
        f"POST /v1/scenarios HTTP/1.1\r\nHost: localhost\r\nAuthorization: {hog['Authorization']}"
    )
    head += "\r\nContent-Length: 9\r\nExpect: 100-continue\r\n\r\n"
    with ExitStack() as stack:
        for _ in range(AT_ONCE + 1):
            address = "127.0.0.1", department.client.base_url.port
            caller = stack.enter_context(socket.create_connection(address, timeout=60))
            caller.sendall(head.encode())
            assert b"100 Continue" in caller.recv(100)
        assert ok(department.client.get("/v1/me", headers=hog))["name"] == "hog"


@pytest.mark.parametrize(
    ("path", "question"),
    [
        ("/v1/attributions", {"policies": ["masks"], "start": "2021-05-01", "end": "2021-05-14"}),
        ("/v1/recommendations", {"candidates": [{"policy": "masks"}], "end": "2021-09-06"}),
    ],
)
def test_a_decision_is_computed_once_for_all_keys(department, hog, path, question):
    first = ok(department.post(path, {"model": "demo", **question}))
    before = jobs(department, "limit=1")
    assert ok(department.post(path, {"model": "demo@1", **question}, 0, **hog)) == first
    assert jobs(department, "limit=1") == before


def test_a_listed_batch_takes_little_more_memory_than_its_text(department):
    body = json.dumps({"scenarios": [lift_masks()] * 5000}).encode()
    roomy = department.open_home()
    roomy.settings = roomy.settings.model_copy(update={"max_queued_scenarios": 10_000})
    tracemalloc.start()
    order_batch(roomy, BatchRequest(**read_batch(body)), None)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    roomy.close()
    assert peak < 5 * len(body)


def test_workers_are_listed_with_their_device_and_release(department):
    listed = [w for w in ok(department.client.get("/v1/workers")) if w["queue"] == "rollout"]
    assert [worker["release"] for worker in listed] == [RELEASE] * 2
    assert all(worker["device"].startswith(("cpu", "cuda: ")) for worker in listed)
