"""Finds work that a dead worker or a lost message left behind. Every API process runs one."""

from collections.abc import Iterable

from sqlalchemy import func, select

from workers.catalog.tables import NOW, heartbeats, jobs
from workers.errors import Failure
from workers.jobs.broker import Broker
from workers.jobs.records import RUNNABLE, Queue, end_job
from workers.logs import log
from workers.store.home import Home

MAX_PER_SWEEP = 200


def sweep(home: Home, broker: Broker) -> None:
    depths = broker.depths()
    for queue, depth in depths.items():
        _republish(home, broker, queue, depth)
    _expire(home, broker, depths)
    long_gone = heartbeats.c.seen < NOW - 3600
    if home.catalog.row(heartbeats.select().where(long_gone)):
        with home.catalog.write() as db:
            db.execute(heartbeats.delete().where(long_gone))


def _republish(home: Home, broker: Broker, queue: Queue, depth: int) -> None:
    """Send as many messages as are missing, so that queues do not grow while workers are away."""
    waiting = select(jobs.c.id).where(jobs.c.status == "queued", jobs.c.queue == queue, RUNNABLE)
    missing = home.catalog.rows(waiting.with_only_columns(func.count()))[0][0] - depth
    if missing <= 0:
        return
    overdue = waiting.where(jobs.c.queued < NOW - home.settings.sweep_seconds)
    for row in home.catalog.rows(
        overdue.order_by(jobs.c.queued).limit(min(missing, MAX_PER_SWEEP))
    ):
        log.info("republishing", job_id=row.id)
        broker.publish(row.id, queue)


def _expire(home: Home, broker: Broker, queues: Iterable[Queue]) -> None:
    expired = (jobs.c.status == "running") & (jobs.c.lease_until < NOW)
    query = select(jobs.c.id).where(expired, jobs.c.queue.in_(queues)).limit(MAX_PER_SWEEP)
    for found in home.catalog.rows(query):
        requeue = jobs.update().where(jobs.c.id == found.id, expired)
        requeue = requeue.values(status="queued", queued=NOW, crashes=jobs.c.crashes + 1)
        with home.catalog.write() as db:
            job = db.execute(requeue.returning(jobs)).first()
            if job is None:
                continue
            log.warning("lease expired", job_id=job.id, worker=job.worker, crashes=job.crashes)
            # A chunk gets further turns, in which it steps over the scenario at fault.
            if job.crashes >= home.settings.max_crashes * (2 if job.parent else 1):
                detail = (
                    f"The job's worker died {job.crashes} times, so it was given up. The usual "
                    "cause is too little memory: see the workers' logs."
                )
                end_job(db, job.parent or job.id, "failed", Failure(code="crashed", detail=detail))
                continue
        broker.abandon(job.id)
        broker.publish(job.id, job.queue)
