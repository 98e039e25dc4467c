"""A worker's sign of life. A busy Celery worker ignores pings, so health is read from here."""

import os
import socket
import threading
import time

from sqlalchemy import select

from workers.catalog.tables import NOW, heartbeats
from workers.errors import CATALOG_ERRORS
from workers.home import Home
from workers.jobs.lease import Lease
from workers.jobs.records import Pool
from workers.logs import log

BEATS_PER_LEASE = 5


def worker_name() -> str:
    return f"{socket.gethostname()}:{os.getpid()}"


class Heartbeat:
    """A thread that renews the worker's leases, stores their progress, and says that it lives."""

    def __init__(self, home: Home, pool: Pool) -> None:
        self.leases: list[Lease] = []
        self._home = home
        self._pool = pool
        threading.Thread(target=self._run, name="heartbeat", daemon=True).start()

    def _run(self) -> None:
        period = self._home.settings.lease_seconds / BEATS_PER_LEASE
        tick = min(0.25, period)
        due = 0.0
        while True:
            try:
                for lease in list(self.leases):
                    if lease.age >= tick:
                        lease.renew()
                if time.monotonic() >= due:
                    due = time.monotonic() + period
                    self._beat()
            except CATALOG_ERRORS as error:
                log.warning("heartbeat failed", reason=str(error))
            except Exception:
                log.exception("heartbeat failed")
            time.sleep(tick)

    def _beat(self) -> None:
        catalog = self._home.catalog
        beat = catalog.upsert(heartbeats).values(worker=worker_name(), queue=self._pool)
        with catalog.write() as db:
            db.execute(beat.on_conflict_do_update(index_elements=["worker"], set_={"seen": NOW}))


def live_workers(home: Home, pool: Pool) -> list[str]:
    """The workers heard from lately, each as `host:pid`."""
    lately = heartbeats.c.seen > NOW - home.settings.lease_seconds / 2
    query = select(heartbeats.c.worker).where(heartbeats.c.queue == pool, lately)
    return [row.worker for row in home.catalog.rows(query)]


def runs_here(home: Home, pool: Pool) -> bool:
    """Whether this host has a live worker: a container's health check."""
    hosts = {name.rpartition(":")[0] for name in live_workers(home, pool)}
    return socket.gethostname() in hosts
