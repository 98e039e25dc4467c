"""A worker's sign of life, and the renewal of its leases."""

import threading
import time

from workers.background import repeat
from workers.catalog.tables import NOW, heartbeats
from workers.jobs.interrupts import interrupt_if_overdue
from workers.jobs.lease import Lease
from workers.jobs.presence import worker_name
from workers.jobs.records import Pool
from workers.settings import RELEASE
from workers.store.home import Home

BEATS_PER_LEASE = 5
"""A worker counts as alive for half a lease, and so may miss a beat."""
RENEWAL_SECONDS = 0.25
"""Progress is stored, and a cancellation noticed, so often."""


class Heartbeat:
    """A thread that renews the worker's leases, stores their progress, and says that it lives."""

    def __init__(self, home: Home, pool: Pool | None) -> None:
        """A worker without a `pool` serves one command, and is not listed."""
        self.leases: list[Lease] = []
        self._home = home
        self._about: dict[str, str | None] = {"queue": pool, "release": RELEASE}
        self._about |= {"device": None, "warning": None}
        self._period = home.settings.lease_seconds / BEATS_PER_LEASE
        self._pause = min(RENEWAL_SECONDS, self._period)
        self._due = 0.0
        # It outlasts a request to stop, since the job in hand still needs its lease.
        repeat("heartbeat", self._tick, self._pause, stop=threading.Event())

    def announce(self, device: str, warning: str | None) -> None:
        """Say that the worker is ready, and on what it computes."""
        self._about = self._about | {"device": device, "warning": warning}
        self._due = 0.0

    def _tick(self) -> None:
        for lease in list(self.leases):
            if lease.age >= self._pause:
                lease.renew()
            interrupt_if_overdue(lease)
        if self._about["queue"] and time.monotonic() >= self._due:
            self._due = time.monotonic() + self._period
            self._beat()

    def _beat(self) -> None:
        catalog, news = self._home.catalog, {**self._about, "seen": NOW}
        beat = catalog.upsert(heartbeats).values(worker=worker_name(), **news)
        with catalog.write() as db:
            db.execute(beat.on_conflict_do_update(index_elements=["worker"], set_=news))
