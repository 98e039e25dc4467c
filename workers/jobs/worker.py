"""The life of a job inside a worker, the same under Celery and in the embedded mode."""

import os
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement, Connection
from structlog.contextvars import bound_contextvars

from model.core.options import Progress
from workers.catalog.tables import jobs
from workers.errors import CATALOG_ERRORS, Failure
from workers.jobs.broker import Outbox
from workers.jobs.heartbeat import BEATS_PER_LEASE, Heartbeat
from workers.jobs.interrupts import Aborted, holding
from workers.jobs.lease import Lease, LeaseLost
from workers.jobs.presence import worker_name
from workers.jobs.records import Kind, Pool
from workers.jobs.selection import owned_by
from workers.jobs.turns import Turns
from workers.logs import log
from workers.settings import Settings
from workers.store.audit import Actor, actor
from workers.store.home import CATALOG_PATIENCE, Home
from workers.store.trajectories import TrajectoryStore

GRACE_SECONDS = 3
"""How long a worker that is told to stop waits for its job to reach the end of a step."""


class Interrupted(Exception):
    """The worker is shutting down."""


@dataclass(frozen=True)
class Work:
    """What a task is given. It ends by calling the lease's `succeed` or `requeue`."""

    worker: "Worker"
    home: Home
    lease: Lease

    def report(self, progress: Progress) -> None:
        if self.worker.stopping.is_set():
            raise Interrupted
        self.lease.report(progress)

    def succeed(self, result: dict[str, Any]) -> None:
        with self.home.catalog.write() as db:
            self.lease.succeed(db, result)


Task = Callable[[Work], None]


class Worker:
    def __init__(
        self,
        settings: Settings,
        pool: Pool,
        outbox: Outbox,
        stopping: threading.Event,
        serving: bool,
    ) -> None:
        """Unless `serving`, it belongs to one command, and takes only the jobs that it is sent."""
        self.stopping = stopping
        self.busy = threading.RLock()
        """Held during a job or a rehearsal, since a model serves one thread at a time."""
        self.home = Home(settings, durable=False, patience=CATALOG_PATIENCE)
        self.trajectories = TrajectoryStore(self.home)
        self.heartbeat = Heartbeat(self.home, pool if serving else None)
        self.tasks: Mapping[Kind, Task] = {}
        self.forget: Callable[[], None] = lambda: None
        """Lets go of the models in memory."""
        self._pool, self._outbox, self._serving = pool, outbox, serving
        self._turns = Turns(self.home, worker_name(), pool)
        threading.Thread(target=self._stop_in_time, name="shutdown", daemon=True).start()

    def run(self, job_id: str) -> None:
        """On word of a job, work until none is waiting."""
        turns = self._turns if self._serving else self._turns_at(jobs.c.id == job_id)
        while self._take(turns):
            pass

    def give_way(self, lease: Lease, seconds: float) -> None:
        """From the middle of a longer job, answer questions and let other keys' batches go on."""
        if not self._serving:
            return
        others_batch = (jobs.c.kind == "batch") & ~owned_by(lease.owner)
        turns, began = self._turns_at((jobs.c.queue == "rollout") | others_batch), time.monotonic()
        with holding(None):
            while self._take(turns) and time.monotonic() - began < seconds:
                pass

    def _turns_at(self, condition: ColumnElement[bool]) -> Turns:
        return Turns(self.home, worker_name(), self._pool, condition, sparing=self._serving)

    def _take(self, turns: Turns) -> bool:
        """Run the next job, if there is one."""
        with self.busy:
            try:
                lease = None if self.stopping.is_set() else turns.claim()
            except CATALOG_ERRORS as error:
                log.warning("the catalog is not answering", reason=str(error))
                return False
            if lease:
                with bound_contextvars(job_id=lease.id, key=lease.owner), holding(lease):
                    self._hold(lease)
            return lease is not None

    def _hold(self, lease: Lease) -> None:
        self.heartbeat.leases.append(lease)
        token = actor.set(Actor(lease.owner) if lease.owner or self._serving else Actor.local())
        try:
            self._attempt(lease)
        except LeaseLost:
            log.info("job was cancelled or taken over")
        except Aborted:
            log.info("job was cancelled or taken over, and had to be interrupted")
            self.forget()
        finally:
            actor.reset(token)
            self.heartbeat.leases.remove(lease)
        if not lease.requeued:
            self._outbox.wake(lease.parent or lease.id)
        elif self.stopping.is_set():
            self._outbox.publish(lease.id, self._pool)

    def _attempt(self, lease: Lease) -> None:
        began = time.monotonic()
        try:
            self.tasks[lease.kind](Work(self, self.home, lease))
        except LeaseLost:
            raise
        except Interrupted:
            self._persist(lease.requeue)
        except Exception as error:
            self._fail(lease, error)
        else:
            if not lease.requeued:
                seconds = round(time.monotonic() - began, 3)
                log.info("job succeeded", kind=lease.kind, attempt=lease.attempt, seconds=seconds)

    def _fail(self, lease: Lease, error: Exception) -> None:
        failure = Failure.of(error)
        cause = error if failure.code == "internal" else None
        log.warning("job stopped", code=failure.code, detail=failure.detail, exc_info=cause)
        if failure.passing:
            pause, stage = self.home.settings.sweep_seconds, f"Waiting. {failure.detail}"
            self._persist(lambda db: lease.requeue(db, pause, stage=stage))
        else:
            self._persist(lambda db: lease.fail(db, failure))

    def _persist(self, write: Callable[[Connection], None]) -> None:
        """Wait out an outage of the catalog. To give up would count as a crash of the worker."""
        while True:
            try:
                with self.home.catalog.write() as db:
                    return write(db)
            except CATALOG_ERRORS as error:
                log.warning("the catalog is not answering", reason=str(error))
                time.sleep(self.home.settings.lease_seconds / BEATS_PER_LEASE)

    def _stop_in_time(self) -> None:
        """A step can outlast a supervisor's patience, and being killed would count as a crash."""
        self.stopping.wait()
        time.sleep(GRACE_SECONDS)
        try:
            for lease in list(self.heartbeat.leases):
                with suppress(LeaseLost), self.home.catalog.write() as db:
                    lease.requeue(db)
        finally:
            os._exit(0)
