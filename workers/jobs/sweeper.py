"""Finds work that a dead worker or a lost message left behind. Every API process runs one."""

import time

from sqlalchemy import select

from workers.catalog.tables import NOW, heartbeats, jobs
from workers.errors import Failure
from workers.jobs.broker import Broker
from workers.jobs.records import QUEUES_OF, RUNNABLE, Pool, end_jobs
from workers.jobs.turns import is_shared
from workers.logs import log
from workers.store.home import Home

MAX_RESENT = 8
"""Messages in a sweep. Each wakes a worker, which then goes on by itself."""
FORGOTTEN_SECONDS = 3600
"""A worker that has been silent for so long will not be back under the same name."""


class Sweeper:
    def __init__(self, home: Home, broker: Broker) -> None:
        self._home, self._broker = home, broker
        # Celery workers outlive an API process, which may be starting after an outage.
        self._last_sweep = 0.0 if home.settings.redis_url else time.time()
        self._patient_until = 0.0

    def sweep(self) -> None:
        settings, depths = self._home.settings, self._broker.depths()
        # As a write, this also waits or fails for as long as workers cannot renew their leases.
        with self._home.catalog.write() as db:
            db.execute(heartbeats.delete().where(heartbeats.c.seen < NOW - FORGOTTEN_SECONDS))
        # The wall clock, which goes on while a laptop sleeps.
        if time.time() - self._last_sweep > settings.sweep_seconds + settings.lease_seconds / 2:
            # Leases that ran out during an outage say nothing about their workers.
            self._patient_until = time.monotonic() + settings.lease_seconds
        if is_shared(self._home):
            self._broker.keep_spare()
        for pool, depth in depths.items():
            self._republish(pool, depth)
            if time.monotonic() >= self._patient_until:
                self._expire(pool)
        self._last_sweep = time.time()

    def _republish(self, pool: Pool, depth: int) -> None:
        """Send only what is missing, so that messages do not pile up for absent workers."""
        overdue = select(jobs.c.id).where(
            jobs.c.status == "queued",
            jobs.c.queue.in_(QUEUES_OF[pool]),
            jobs.c.queued < NOW - self._home.settings.sweep_seconds,
            RUNNABLE,
        )
        found = self._home.catalog.rows(overdue.order_by(jobs.c.queued).limit(MAX_RESENT))
        for row in found[depth:]:
            log.debug("republishing", job_id=row.id)
            self._broker.publish(row.id, pool)

    def _expire(self, pool: Pool) -> None:
        expired = (jobs.c.status == "running") & (jobs.c.lease_until < NOW)
        query = select(jobs.c.id).where(expired, jobs.c.queue.in_(QUEUES_OF[pool]))
        for found in self._home.catalog.rows(query):
            requeue = jobs.update().where(jobs.c.id == found.id, expired)
            requeue = requeue.values(status="queued", queued=NOW, crashes=jobs.c.crashes + 1)
            with self._home.catalog.write() as db:
                job = db.execute(requeue.returning(jobs)).first()
                if job is None:
                    continue
                log.warning("lease expired", job_id=job.id, worker=job.worker, crashes=job.crashes)
                # A chunk gets further turns, in which it steps over the scenario at fault.
                hopeless = job.crashes >= self._home.settings.max_crashes * (2 if job.parent else 1)
                if hopeless:
                    end_jobs(db, [job.parent or job.id], "failed", _given_up(job.crashes))
            self._broker.abandon(job.worker)
            if not hopeless:
                self._broker.publish(job.id, pool)


def _given_up(crashes: int) -> Failure:
    detail = (
        f"The job's worker died {crashes} times, so it was given up. The usual cause is too "
        "little memory: see the workers' logs."
    )
    return Failure(code="crashed", detail=detail)
