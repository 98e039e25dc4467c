"""Real Celery workers, Redis and PostgreSQL, and the ways in which each can go away."""

import itertools
import json
import signal
import time
from datetime import date, timedelta
from io import BytesIO

import polars as pl
import pytest
from safetensors.numpy import load, save

from tests.processes import until
from tests.servers import Deployment, lift_masks, ok, sprung
from workers.brokers.redis import RedisOutbox
from workers.catalog.tables import jobs
from workers.jobs.presence import runs_here
from workers.settings import Settings
from workers.store.archive import export_model, import_model
from workers.store.home import Home

DB = 2
"""Of Redis. The URL gives it as a parameter, where Celery would not look."""
_days = itertools.count()


def fresh(**fields):
    """A scenario that has not been asked before."""
    return lift_masks(str(date(2021, 4, 27) + timedelta(next(_days))), **fields)


def sweep(days):
    base = lift_masks(edits=[{"op": "shift", "policy": "masks", "days": 0, "start": "2021-04-01"}])
    return {"base": base, "sweep": {"days": {"start": 1, "end": days}, "regions": "each"}}


class Cluster(Deployment):
    def holders(self, batch, *conditions):
        """The process ids of the workers that last took the batch's chunks."""
        rows = self.home.catalog.rows(jobs.select().where(jobs.c.parent == batch, *conditions))
        return {int(row.worker.rpartition(":")[2]) for row in rows if row.worker}

    def pause_inside_a_batch(self, worker):
        """Stop the worker while it holds a chunk of a new batch of 72, and return the batch."""

        def caught():
            batch, running = self.submit("/v1/batches", sweep(3)), jobs.c.status == "running"
            while self.job(batch)["status"] in ("queued", "running"):
                if worker.pid in self.holders(batch, running):
                    worker.send(signal.SIGSTOP)
                    time.sleep(0.1)
                    if worker.pid in self.holders(batch, running):
                        return batch
                    worker.send(signal.SIGCONT)
            return None

        return until(caught)

    def assert_each_scenario_once(self, batch, count):
        assert self.finish(batch)["result"] == {"scenarios": count, "failed": 0}
        content = self.client.get(f"/v1/batches/{batch}/results?format=parquet").content
        indices = pl.read_parquet(BytesIO(content)).filter(outcome="cases")["index"]
        assert indices.to_list() == list(range(count))


@pytest.fixture(scope="module")
def cluster(tmp_path_factory, demo_home, redis_server, postgres):
    with Cluster(
        tmp_path_factory.mktemp("cluster"),
        redis_url=f"{redis_server.url}?db={DB}",
        database_url=postgres.new_database(),
        lease_seconds=2,
        sweep_seconds=0.3,
        max_crashes=2,
    ) as cluster:
        cluster.environment |= {"CELERY_BROKER_URL": "memory://", "CELERY_RESULT_BACKEND": "none"}
        # Together, on an empty home and an empty database.
        cluster.workers = [cluster.start_worker("rollout") for _ in range(2)]
        cluster.trainer = cluster.start_worker("train")
        cluster.start_api()
        cluster.home, file = cluster.open_home(), BytesIO()
        export_model(Home(Settings(home=demo_home, database_url=None)), "demo", file)
        import_model(cluster.home, file, None)
        for worker in cluster.workers:
            worker.wait_for("worker ready")
        yield cluster
        cluster.home.close()


def test_each_worker_warms_a_new_champion_unasked(cluster):
    for worker in cluster.workers:
        worker.wait_for('"model": "demo@1", "event": "model is warm"')
    assert ok(cluster.client.get("/v1/jobs")) == []


def test_two_workers_share_a_batch(cluster):
    def shared():
        batch = cluster.submit("/v1/batches", sweep(3))
        cluster.assert_each_scenario_once(batch, 72)
        return cluster.holders(batch) == {worker.pid for worker in cluster.workers}

    until(shared)
    assert runs_here(cluster.home, "rollout")


def test_trajectories_are_cached_in_redis_with_an_expiry(cluster, redis_server):
    redis = redis_server.client(DB)
    before = set(redis.keys("whatif:trajectories:*"))
    answer = cluster.ask(fresh())
    (key,) = set(redis.keys("whatif:trajectories:*")) - before
    assert redis.ttl(key) > 0
    url = f"/v1/scenarios/{answer['id']}/table"
    cached = cluster.client.get(url).text
    redis.flushall()
    assert cluster.client.get(url).text == cached


def test_every_key_in_redis_has_the_prefix_and_a_deletion_takes_its_own(cluster, redis_server):
    redis = redis_server.client(DB)
    before = set(redis.keys("whatif:trajectories:*"))
    cluster.ask(lift_masks(model=cluster.copy_demo("mistake")))
    assert set(redis.keys("whatif:trajectories:*")) > before
    assert all(key.startswith(b"whatif:") for key in redis.keys("*"))
    assert list(redis.info("keyspace")) == [f"db{DB}"]
    ok(cluster.client.delete("/v1/models/mistake"))
    assert set(redis.keys("whatif:trajectories:*")) == before


def test_a_message_delivered_twice_runs_its_job_once(cluster, redis_server):
    job = cluster.submit("/v1/scenarios", fresh(end="2023-06-01"))
    outbox = RedisOutbox(cluster.settings.redis_url)
    for _ in range(3):
        outbox.publish(job, "rollout")
    finished = cluster.finish(job)
    outbox.publish(job, "rollout")
    cluster.ask(fresh())
    assert finished["attempt"] == 1
    assert cluster.job(job) == finished


def test_a_paused_worker_that_wakes_after_its_lease_commits_nothing(cluster):
    sleeper = cluster.workers[0]
    batch = cluster.pause_inside_a_batch(sleeper)
    finished = cluster.finish(batch)
    sleeper.send(signal.SIGCONT)
    until(lambda: "taken over" in sleeper.output or "not answering" in sleeper.output)
    assert cluster.job(batch) == finished
    cluster.assert_each_scenario_once(batch, 72)


def test_flushing_redis_loses_no_job(cluster, redis_server):
    for worker in cluster.workers:
        worker.send(signal.SIGSTOP)
    batch, redis = cluster.submit("/v1/batches", sweep(3)), redis_server.client(DB)
    lost = redis.pipeline().llen("whatif:rollout").flushall().execute()[0]
    for worker in cluster.workers:
        worker.send(signal.SIGCONT)
    assert lost > 0
    cluster.assert_each_scenario_once(batch, 72)


def accepted_while_redis_is_away(cluster):
    """With no `Prefer`, and a client that gives up well before the usual wait of 10 s ends."""
    # A worker that is just looking for its next job may even answer.
    assert cluster.client.post("/v1/scenarios", json=fresh(), timeout=8).is_success
    return ok(cluster.client.get("/v1/jobs?limit=1"))[0]["id"]


def test_a_restart_of_redis_loses_no_job(cluster, redis_server):
    known = fresh()
    answer = cluster.ask(known)
    batch = cluster.submit("/v1/batches", sweep(3))
    cluster.job_when(batch, lambda job: job["progress"] > 0)
    redis_server.process.kill()
    # A worker that is awake needs no message to go on.
    cluster.assert_each_scenario_once(batch, 72)
    job = accepted_while_redis_is_away(cluster)
    until(lambda: cluster.client.get("/readyz").status_code == 503)
    assert cluster.ask(known) == answer
    redis_server.start()
    assert cluster.finish(job)["result"]["summary"]
    until(lambda: cluster.client.get("/readyz").status_code == 200)


def test_a_frozen_redis_hangs_no_caller(cluster, redis_server):
    redis_server.process.send(signal.SIGSTOP)
    try:
        accepted = [accepted_while_redis_is_away(cluster) for _ in range(3)]
    finally:
        redis_server.process.send(signal.SIGCONT)
    assert [cluster.finish(job)["attempt"] for job in accepted] == [1, 1, 1]


def test_a_full_redis_loses_no_job(cluster, redis_server):
    redis = redis_server.client(DB)
    redis.config_set("maxmemory", 1)
    try:
        job = cluster.submit("/v1/scenarios", fresh())
        cluster.api.wait_for("used memory > 'maxmemory'")
    finally:
        redis.config_set("maxmemory", 0)
    assert cluster.finish(job)["attempt"] == 1


def test_a_restart_of_postgresql_gives_503_and_loses_no_job(cluster, postgres):
    batch = cluster.submit("/v1/batches", sweep(3))
    postgres.stop()
    try:
        assert ok(cluster.post("/v1/scenarios", fresh()), 503)["code"] == "unavailable"
        ok(cluster.client.get("/readyz"), 503)
        ok(cluster.client.get("/healthz"))
    finally:
        postgres.start()
    cluster.assert_each_scenario_once(batch, 72)


@pytest.mark.parametrize("ends_meanwhile", [False, True])
def test_an_outage_longer_than_a_lease_is_not_a_workers_death(cluster, postgres, ends_meanwhile):
    model, pipe = cluster.trap()
    job = cluster.submit("/v1/scenarios", fresh(model=model))
    row = jobs.select().where(jobs.c.id == job)
    with sprung(pipe) as end:
        postgres.stop()
        try:
            if ends_meanwhile:
                end.close()
            time.sleep(1.2 * cluster.settings.lease_seconds)
        finally:
            postgres.start()
        until(lambda: cluster.client.get("/readyz").is_success)
    ended = cluster.finish(job, "failed")
    assert (ended["error"]["code"], cluster.home.catalog.row(row).crashes) == ("corrupt_file", 0)


def test_killing_the_api_loses_no_job(cluster):
    batch = cluster.submit("/v1/batches", sweep(3))
    cluster.api.kill()
    cluster.start_api().assert_each_scenario_once(batch, 72)


def test_the_job_of_a_killed_trainer_goes_on_from_its_checkpoints_and_stores_one_version(cluster):
    body = {"dataset": "demo", "name": "resumed", "effort": "quick"}
    cluster.trainer.wait_for("worker ready")
    job = cluster.submit("/v1/trainings", body)
    checkpoints = cluster.settings.home / "checkpoints" / job
    until(lambda: any(checkpoints.glob("*.safetensors")), interval=0.005)
    cluster.trainer.kill()
    # A loss that no training comes to, which reaches the card only by way of a checkpoint.
    mark = {"stage": "before the kill", "loss": 1234.0, "validation_loss": 1234.0}
    for path in checkpoints.glob("*.safetensors"):
        path.write_bytes(save(load(path.read_bytes()), {"losses": json.dumps([mark])}))
    cluster.trainer = cluster.start_worker("train")
    finished = cluster.finish(job)
    assert (finished["attempt"], finished["result"]["model"]) == (2, "resumed@1")
    (card,) = ok(cluster.client.get("/v1/models?name=resumed"))
    assert card["losses"][0] == mark


def test_a_trainer_that_is_told_to_stop_hands_its_job_back(cluster):
    job = cluster.submit("/v1/trainings", {"dataset": "demo", "name": "handed-back"})
    cluster.job_when(job, lambda job: job["status"] == "running")
    assert cluster.trainer.stop() == 0
    row = cluster.home.catalog.row(jobs.select().where(jobs.c.id == job))
    assert (row.status, row.crashes) == ("queued", 0)


def test_killing_a_rollout_worker_loses_no_scenario(cluster):
    victim = cluster.workers.pop()
    batch = cluster.pause_inside_a_batch(victim)
    victim.kill()
    cluster.assert_each_scenario_once(batch, 72)


def test_without_workers_callers_get_a_202_and_the_queue_does_not_grow(cluster, redis_server):
    assert cluster.workers.pop().stop() == 0
    job = ok(cluster.client.post("/v1/scenarios", json=fresh(), timeout=8), 202)
    time.sleep(1)
    assert job["status"] == "queued"
    assert redis_server.client(DB).llen("whatif:rollout") == 1
    assert not runs_here(cluster.home, "rollout")
