"""A worker's hold on a job. Every write is conditional on the attempt being its own."""

import math
import time
from typing import Any

from sqlalchemy import Connection, bindparam

from model.core.options import Progress
from workers.catalog.database import AnyRow
from workers.catalog.tables import NOW, jobs
from workers.errors import Failure
from workers.jobs.records import Kind, Queue, end_jobs, ending
from workers.store.home import Home

MAX_LOSSES = 2000
"""More points than a chart of them has pixels."""

_OWN = jobs.update().where(
    jobs.c.id == bindparam("job"), jobs.c.attempt == bindparam("own"), jobs.c.status == "running"
)
_RENEW = _OWN.values(lease_until=NOW + bindparam("seconds"))
_REQUEUE = _OWN.values(status="queued", queued=NOW + bindparam("pause"))
_SUCCEED = _OWN.values(ending("succeeded"))
_FAIL = _OWN.values(ending("failed"))


class LeaseLost(Exception):
    """The job was cancelled, or has been given to another worker."""


class Lease:
    def __init__(self, home: Home, row: AnyRow) -> None:
        self.id: str = row.id
        self.kind: Kind = row.kind
        self.queue: Queue = row.queue
        self.parent: str | None = row.parent
        self.request: dict[str, Any] = row.request
        self.attempt: int = row.attempt
        self.crashes: int = row.crashes
        self.owner: str | None = row.owner
        self.requeued = False
        self.lost: float | None = None
        """When it was found to be no longer ours, on the monotonic clock."""
        self._home = home
        self._renewed = time.monotonic()
        self._losses: list[dict[str, Any]] = row.losses
        self._news: dict[str, Any] = {"progress": row.progress}

    @property
    def age(self) -> float:
        """Seconds since it was taken or last renewed."""
        return time.monotonic() - self._renewed

    def report(self, progress: Progress) -> None:
        """Note progress for the next renewal to store, or stop the work by raising."""
        if self.lost:
            raise LeaseLost
        if progress.loss is not None and math.isfinite(progress.loss):
            loss = {"loss": progress.loss, "validation_loss": progress.validation_loss}
            self._losses = [*self._losses[1 - MAX_LOSSES :], {"stage": progress.stage, **loss}]
        fraction = min(1.0, max(self._news["progress"], progress.fraction))
        self._news = {"progress": fraction, "stage": progress.stage, "losses": self._losses}

    def renew(self) -> None:
        try:
            with self._home.catalog.write() as db:
                self._update(db, _RENEW, seconds=self._home.settings.lease_seconds, **self._news)
            self._renewed = time.monotonic()
        except LeaseLost:
            self.lost = self.lost or time.monotonic()

    def succeed(self, db: Connection, result: dict[str, Any]) -> None:
        """Raises `LeaseLost`, and so undoes the whole transaction, if the job is not ours."""
        self._update(db, _SUCCEED, result=result, losses=self._losses)

    def requeue(self, db: Connection, pause: float = 0, **columns: Any) -> None:
        """Put the job back at the end of its queue, to be taken after `pause` seconds."""
        self._update(db, _REQUEUE, pause=pause, **columns)
        self.requeued = True

    def fail(self, db: Connection, failure: Failure) -> None:
        self._update(db, _FAIL, error=failure.model_dump())
        if self.parent:
            end_jobs(db, [self.parent], "failed", failure)

    def _update(self, db: Connection, update: Any, **values: Any) -> None:
        if not db.execute(update, {"job": self.id, "own": self.attempt, **values}).rowcount:
            raise LeaseLost
