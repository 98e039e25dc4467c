"""The life of a job inside a worker, the same under Celery and in the embedded mode."""

import os
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from structlog.contextvars import bound_contextvars

from model.core.options import Progress
from workers.errors import CATALOG_ERRORS, Failure
from workers.jobs.broker import Outbox
from workers.jobs.heartbeat import Heartbeat, worker_name
from workers.jobs.lease import Lease, LeaseLost
from workers.jobs.records import Kind, Pool, waiting_questions
from workers.logs import log
from workers.settings import Settings
from workers.store.home import Home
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
    def __init__(self, settings: Settings, pool: Pool, outbox: Outbox, stopping: threading.Event):
        self.stopping = stopping
        self.busy = threading.RLock()
        """Held during a job or a rehearsal, since a model serves one thread at a time."""
        self.home = Home(settings, durable=False, patience=120)
        self.trajectories = TrajectoryStore(self.home)
        self.tasks: Mapping[Kind, Task] = {}
        self._outbox = outbox
        self._heartbeat = Heartbeat(self.home, pool)
        threading.Thread(target=self._stop_in_time, name="shutdown", daemon=True).start()

    def run(self, job_id: str) -> None:
        """Run a job if it is still waiting. Whatever cannot be stored is left to the sweeper."""
        with self.busy, bound_contextvars(job_id=job_id):
            try:
                if lease := Lease.claim(self.home, job_id, worker_name()):
                    self._hold(lease)
            except LeaseLost:
                log.info("job was cancelled or taken over")
            except CATALOG_ERRORS as error:
                log.warning("the catalog is not answering", reason=str(error))

    def run_urgent(self) -> None:
        """Answer the scenarios that are waiting, from the middle of a longer job."""
        for job_id in waiting_questions(self.home):
            self.run(job_id)

    def _stop_in_time(self) -> None:
        """A step can outlast a supervisor's patience, and being killed would count as a crash."""
        self.stopping.wait()
        time.sleep(GRACE_SECONDS)
        try:
            for lease in list(self._heartbeat.leases):
                with suppress(LeaseLost), self.home.catalog.write() as db:
                    lease.requeue(db)
        finally:
            os._exit(0)

    def _hold(self, lease: Lease) -> None:
        began = time.monotonic()
        self._heartbeat.leases.append(lease)
        try:
            self.tasks[lease.kind](Work(self, self.home, lease))
        except LeaseLost:
            raise
        except Interrupted:
            with self.home.catalog.write() as db:
                lease.requeue(db)
        except Exception as error:
            self._fail(lease, error)
            return
        finally:
            self._heartbeat.leases.remove(lease)
        if lease.requeued:
            self._outbox.publish(lease.id, lease.queue)
            return
        self._outbox.wake(lease.parent or lease.id)
        seconds = round(time.monotonic() - began, 3)
        log.info("job succeeded", kind=lease.kind, attempt=lease.attempt, seconds=seconds)

    def _fail(self, lease: Lease, error: Exception) -> None:
        failure = Failure.of(error)
        cause = error if failure.code == "internal" else None
        log.warning("job stopped", code=failure.code, detail=failure.detail, exc_info=cause)
        with self.home.catalog.write() as db:
            if failure.passing:
                # Not published: the sweeper does so after a pause.
                lease.requeue(db, stage=f"Waiting. {failure.detail}")
            else:
                lease.fail(db, failure)
        self._outbox.wake(lease.parent or lease.id)
