"""A worker's sign of life. A busy Celery worker ignores pings, so health is read from here."""

import os
import socket
import threading
import time

from sqlalchemy import select

from workers.background import repeat
from workers.catalog.tables import NOW, heartbeats
from workers.jobs.lease import Lease
from workers.jobs.records import Pool
from workers.store.home import Home

BEATS_PER_LEASE = 5


def worker_name() -> str:
    return f"{socket.gethostname()}:{os.getpid()}"


class Heartbeat:
    """A thread that renews the worker's leases, stores their progress, and says that it lives."""

    def __init__(self, home: Home, pool: Pool) -> None:
        self.leases: list[Lease] = []
        self._home = home
        self._pool = pool
        self._period = home.settings.lease_seconds / BEATS_PER_LEASE
        self._pause = min(0.25, self._period)
        self._due = 0.0
        # It outlasts a request to stop, since the job in hand still needs its lease.
        repeat("heartbeat", self._tick, self._pause, stop=threading.Event())

    def _tick(self) -> None:
        for lease in list(self.leases):
            if lease.age >= self._pause:
                lease.renew()
        if time.monotonic() >= self._due:
            self._due = time.monotonic() + self._period
            self._beat()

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
