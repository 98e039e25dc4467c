"""The embedded mode's workers, and faults of the disk and of the server itself."""

import errno
import resource
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial

import psutil
import pytest

from app.api.local import local_client
from model.training import checkpoint
from tests.app.cli.conftest import WHATIF
from tests.processes import until
from tests.servers import Deployment, lift_masks, ok, sprung
from workers.catalog.tables import answers, jobs
from workers.errors import Failure
from workers.store.models import find_model, insert_model


@pytest.fixture(scope="module")
def own(tmp_path_factory, demo_home):
    times = {"lease_seconds": 2, "sweep_seconds": 0.3, "max_crashes": 2}
    with Deployment(tmp_path_factory.mktemp("own"), demo_home, **times) as own:
        own.start_api().home = own.open_home()
        own.ask(lift_masks())
        yield own
        own.home.close()


def children(own, pool=None):
    running = psutil.Process(own.api.pid).children()
    return [child for child in running if pool is None or pool in child.cmdline()]


def pause(own, worker):
    """Never in the middle of a write, which on SQLite would keep everyone else from writing."""
    with own.home.catalog.write() as db:
        db.exec_driver_sql("BEGIN IMMEDIATE")
        worker.suspend()
        until(lambda: worker.status() == "stopped")


@contextmanager
def no_room_for(process, size):
    """Like a full disk, without the rights that mounting one takes: no file grows past `size`."""
    limits = process.rlimit(resource.RLIMIT_FSIZE)
    process.rlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        process.rlimit(resource.RLIMIT_FSIZE, limits)


def test_the_api_loads_no_torch_and_starts_no_trainer_until_it_is_needed(own):
    assert not any("libtorch" in part.path for part in psutil.Process(own.api.pid).memory_maps())
    assert len(children(own)) == len(children(own, "rollout")) == 1


def test_a_local_client_shares_a_home_with_a_server_and_starts_no_worker_to_read(own):
    before = psutil.Process().children()
    with local_client(own.settings) as client:
        assert ok(client.post("/v1/scenarios", json=lift_masks())) == own.ask(lift_masks())
        assert psutil.Process().children() == before
        reply = client.post("/v1/scenarios", json=lift_masks("2021-05-09"))
        if reply.status_code == 202:
            own.finish(reply.json()["id"])
    assert reply.is_success
    assert psutil.Process().children() == before


def test_with_a_full_disk_the_api_refuses_work_clearly_and_still_answers(own):
    files = {"observations": "date,region,cases\n2021-06-01,R09,7\n"}
    with no_room_for(psutil.Process(own.api.pid), 1):
        assert ok(own.client.post("/v1/datasets/demo/versions", files=files), 507)
        assert ok(own.post("/v1/scenarios", lift_masks("2021-05-10")), 503)
        assert own.ask(lift_masks())["summary"]
        assert "cannot be written to" in ok(own.client.get("/readyz"), 503)["detail"]
    ok(own.client.get("/readyz"))
    assert len(ok(own.client.get("/v1/datasets"))) == 1
    assert own.ask(lift_masks("2021-05-10"))["summary"]


def test_where_nothing_can_be_written_pruning_still_foresees_and_fails_in_one_line(own):
    def prune(*options):
        command = ["prlimit", "--fsize=1", WHATIF, "prune", "--older-than", "0", *options]
        return subprocess.run(command, env=own.environment, capture_output=True, text=True)

    assert prune("--dry-run").stdout.startswith("Would remove")
    assert len(prune().stderr.splitlines()) == 1


def test_a_job_waits_out_a_full_disk(own):
    scenario = lift_masks("2021-02-01", end="2023-08-01")
    with own.home.catalog.write() as db:
        db.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")
    # Room for the job's own row, and none for its trajectories.
    with no_room_for(children(own, "rollout")[0], 2**20):
        job = own.submit("/v1/scenarios", scenario)
        waiting = own.job_when(job, lambda job: job["attempt"] > 2)
    assert "disk is full" in waiting["stage"]
    assert own.finish(job)["result"]["summary"]
    assert Failure.of(OSError(errno.ENOSPC, "")).code == "disk_full"


def test_a_damaged_checkpoint_fails_with_a_reason_and_spoils_nothing_else(own):
    exported = own.client.get("/v1/models/demo/export").content
    # Or it could warm the new champion while that is still whole.
    pause(own, worker := children(own, "rollout")[0])
    ok(own.client.post("/v1/models", data={"name": "damaged"}, files={"file": exported}), 201)
    folder = own.home.files.models / find_model(own.home, "damaged").folder
    whole = (folder / "weights.safetensors").read_bytes()
    (folder / "weights.safetensors").write_bytes(whole[:-1] + bytes([whole[-1] ^ 1]))
    worker.resume()
    problem = ok(own.post("/v1/scenarios", lift_masks(model="damaged")), 500)
    assert (problem["code"], "damaged@1" in problem["detail"]) == ("corrupt_file", True)
    assert own.ask(lift_masks("2021-05-11"))["summary"]
    (folder / "weights.safetensors").write_bytes(whole)
    assert own.ask(lift_masks(model="damaged"))["summary"] == own.ask(lift_masks())["summary"]


def test_a_rollout_that_is_not_finite_fails_with_a_reason_and_is_never_stored(own):
    trained = checkpoint.load(own.home.files.models / find_model(own.home, "demo").folder)
    for name, weights in trained.forecaster.state_dict().items():
        if name.startswith("baseline.") and weights.is_floating_point():
            weights.fill_(float("nan"))
    with own.home.files.draft() as draft, own.home.catalog.change() as db:
        checkpoint.save(trained, draft)
        insert_model(own.home, db, "diverging", draft, trained.card, "demo@1")
    for _ in range(2):
        reply = own.post("/v1/scenarios", lift_masks(model="diverging"))
        assert ok(reply, 422)["code"] == "non_finite"
    assert not own.home.catalog.rows(answers.select().where(answers.c.model == "diverging@1"))


def test_a_batch_steps_over_a_scenario_that_kills_its_workers(own):
    trap, pipe = own.trap()
    scenarios = [lift_masks(), lift_masks(model=trap), lift_masks()]
    batch = own.submit("/v1/batches", {"scenarios": scenarios})
    for _ in range(own.settings.max_crashes):
        with sprung(pipe):
            (worker,) = children(own, "rollout")
            worker.kill()
            until(lambda worker=worker: not worker.is_running())
    assert own.finish(batch)["result"] == {"scenarios": 3, "failed": 1}
    rows = ok(own.client.get(f"/v1/batches/{batch}/results?format=json"))
    (failed,) = (row for row in rows if row["error"])
    assert (failed["index"], "died each time" in failed["error"]) == (1, True)


def test_a_job_that_stops_every_worker_fails_after_a_few_and_says_why(own):
    job = own.submit("/v1/trainings", {"dataset": "demo", "name": "deadly"})
    for attempt, blow in (1, partial(pause, own)), (2, psutil.Process.kill):
        own.job_when(job, lambda job, attempt=attempt: job["attempt"] == attempt)
        (trainer,) = children(own, "train")
        assert trainer.nice() > psutil.Process(own.api.pid).nice()
        blow(trainer)
    failed = own.finish(job, "failed")
    assert (failed["attempt"], failed["error"]["code"]) == (2, "crashed")


def test_workers_do_not_outlive_a_killed_server_and_its_jobs_do(own):
    base = lift_masks(edits=[{"op": "shift", "policy": "masks", "days": 0}])
    sweep = {"days": {"start": 1, "end": 10}, "regions": "each"}
    batch = own.submit("/v1/batches", {"base": base, "sweep": sweep})
    own.job_when(batch, lambda job: job["progress"] > 0)
    orphans = children(own)
    own.api.kill()
    until(lambda: all(not o.is_running() or o.status() == "zombie" for o in orphans), 20)
    assert own.start_api().finish(batch)["result"] == {"scenarios": 240, "failed": 0}


def test_on_shutdown_a_waiting_caller_gets_a_job_and_workers_stop(own):
    (worker,) = children(own)
    pause(own, worker)
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(own.post, "/v1/scenarios", lift_masks("2021-05-12"))
        until(lambda: own.home.catalog.rows(jobs.select().where(jobs.c.status == "queued")))
        own.api.send(signal.SIGTERM)
        assert ok(waiting.result(), 202)["status"] == "queued"
    worker.resume()
    assert own.api.popen.wait(30) == 0
    assert not worker.is_running()
