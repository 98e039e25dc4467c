"""The rules of a job's row, on both catalogs. test_faults.py holds real workers to them."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from model.core.errors import InvalidInput
from model.core.options import Progress
from workers.catalog.tables import NOW, heartbeats, jobs, keys, turns
from workers.errors import QueueFull
from workers.jobs.lease import LeaseLost
from workers.jobs.records import cancel_job, get_job
from workers.jobs.submit import Order, Replay, submit
from workers.jobs.sweeper import Sweeper
from workers.jobs.turns import Turns
from workers.store.keys import create_key, list_keys

ORDER = Order("training", "demo", {}, [])


class Messages(list):
    """A queue that nobody takes from."""

    def publish(self, job_id, pool):
        self.append(job_id)

    def depths(self):
        return {"train": len(self)}

    def abandon(self, worker):
        pass

    def keep_spare(self):
        pass


def accept(home, order=ORDER, replay=None, key=None):
    return submit(home, Messages(), order, key, replay)


def claim(home, worker, pool="train"):
    return Turns(home, worker, pool).claim()


def let_time_pass(home):
    with home.catalog.write() as db:
        db.execute(jobs.update().values(lease_until=0, queued=jobs.c.queued - 60))


def at_once(action):
    with ThreadPoolExecutor(4) as pool:
        return list(pool.map(lambda _: action(), range(4)))


def test_only_one_worker_can_claim_a_job(home):
    accept(home)
    assert sum(map(bool, at_once(lambda: claim(home, "worker")))) == 1


def test_identical_orders_share_a_job_only_while_it_is_unfinished(home):
    shared = replace(ORDER, shared_as="same")
    (job,) = set(at_once(lambda: accept(home, shared)))
    cancel_job(home, job)
    assert accept(home, shared) != job


def test_racing_repeats_of_a_key_make_one_job(home):
    at_once(lambda: accept(home, replay=Replay("key", "body")))
    with pytest.raises(InvalidInput, match="different request"):
        accept(home, replay=Replay("key", "other body"))
    assert len(home.catalog.rows(jobs.select())) == 1


def test_a_full_queue_refuses_more_but_leaves_other_queues_open(home):
    accepted = [accept(home) for _ in range(5)]
    with pytest.raises(QueueFull, match="limit of 5"):
        accept(home)
    assert accept(home, replace(ORDER, kind="scenario"))
    cancel_job(home, accepted[0])
    assert accept(home)


def test_a_worker_that_lost_its_lease_can_commit_nothing(home):
    job = accept(home)
    first = claim(home, "first")
    let_time_pass(home)
    Sweeper(home, Messages()).sweep()
    second = claim(home, "second")
    create_key(home, "stands for any other row", "analyst")
    with pytest.raises(LeaseLost), home.catalog.write() as db:
        db.execute(keys.delete())
        first.succeed(db, {"by": "first"})
    with home.catalog.write() as db:
        second.succeed(db, {"by": "second"})
    assert (get_job(home, job).result, get_job(home, job).attempt) == ({"by": "second"}, 2)
    assert list_keys(home)


def test_a_renewal_stores_progress_and_keeps_the_sweeper_away(home):
    job = accept(home)
    lease = claim(home, "worker")
    lease.report(Progress(0.25, "fit", 1.5, 2.5))
    let_time_pass(home)
    lease.renew()
    Sweeper(home, Messages()).sweep()
    seen = get_job(home, job)
    assert (seen.status, seen.progress, seen.losses[0].loss) == ("running", 0.25, 1.5)


def test_a_loss_that_is_not_finite_leaves_the_job_readable(home):
    job = accept(home)
    lease = claim(home, "worker")
    lease.report(Progress(0.5, "fit", float("nan"), float("inf")))
    lease.renew()
    assert get_job(home, job).losses == []


def test_a_cancelled_job_stops_at_its_next_step(home):
    job = accept(home)
    lease = claim(home, "worker")
    cancel_job(home, job)
    lease.renew()
    with pytest.raises(LeaseLost):
        lease.report(Progress(0.5, "fit"))


def test_the_sweeper_sends_only_the_messages_that_are_missing(home):
    accepted, messages = [accept(home) for _ in range(3)], Messages()
    let_time_pass(home)
    for _ in range(3):
        Sweeper(home, messages).sweep()
    assert sorted(messages) == sorted(accepted)


def test_keys_take_turns_and_each_has_its_questions_before_its_batches(home):
    question, slow = replace(ORDER, kind="scenario"), replace(ORDER, kind="attribution")
    sent = [("a", slow), ("a", question), ("a", question), ("b", slow), (None, question)]
    ids = [accept(home, order, key=key) for key, order in sent]
    with home.catalog.write() as db:
        for place, job in enumerate(ids):
            db.execute(jobs.update().where(jobs.c.id == job).values(queued=place))
    taken = []
    while lease := claim(home, "worker", "rollout"):
        taken.append(ids.index(lease.id))
        with home.catalog.write() as db:
            db.execute(turns.update().values(served=turns.c.served - 1))
    assert taken == [1, 4, 3, 2, 0]


@pytest.mark.parametrize(("keys", "held"), [("a", 4), ("ab", 3)])
def test_a_key_holds_every_worker_only_if_no_other_key_exists(home, keys, held):
    first, *_ = [create_key(home, name, "analyst")[0].id for name in keys]
    with home.catalog.write() as db:
        for worker in "wxyz":
            alive = {"worker": worker, "queue": "rollout", "device": "cpu", "seen": NOW + 600}
            db.execute(heartbeats.insert().values(alive))
    for _ in range(5):
        accept(home, replace(ORDER, kind="attribution"), key=first)
    with ThreadPoolExecutor(4) as pool:
        assert sum(map(bool, pool.map(lambda name: claim(home, name, "rollout"), "wxyz"))) == held


def test_one_key_never_joins_the_job_of_another(home):
    shared = replace(ORDER, shared_as="same")
    assert accept(home, shared, key="a") != accept(home, shared, key="b")


def test_work_that_ends_while_its_repeat_is_accepted_is_not_done_again(home, monkeypatch):
    order = replace(ORDER, shared_as="same", cached_as="same")
    job, lease = accept(home, order), claim(home, "worker")

    def ends_just_after_the_look(*_):
        with home.catalog.write() as db:
            lease.succeed(db, {})

    monkeypatch.setattr("workers.jobs.submit._join", ends_just_after_the_look)
    assert accept(home, order) == job
    assert len(home.catalog.rows(jobs.select())) == 1
