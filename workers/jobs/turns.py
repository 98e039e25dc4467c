"""Which job a worker takes next.

Keys take turns, and within a key single questions go first. Since a step of a job can be long,
turns alone would not keep answers prompt, so no key may hold every rollout worker.
"""

from sqlalchemy import ColumnElement, bindparam, func, select

from workers.catalog.tables import NOW, heartbeats, jobs, keys, turns
from workers.jobs.lease import Lease
from workers.jobs.presence import heard_lately
from workers.jobs.records import QUEUES_OF, RUNNABLE, Pool
from workers.jobs.selection import OWNER
from workers.store.home import Home

DUE = (jobs.c.status == "queued") & RUNNABLE & (jobs.c.queued <= NOW)
SHARED = select(func.count()).where(keys.c.revoked.is_(None)).scalar_subquery() > 1
"""Whether there are several keys to be fair to."""


class Turns:
    """A worker's claims on the jobs of a pool, or on those of them that meet `conditions`."""

    def __init__(
        self,
        home: Home,
        worker: str,
        pool: Pool,
        *conditions: ColumnElement[bool],
        sparing: bool = True,
    ):
        """A worker that is not one of the pool's own need not be `sparing` of them."""
        self._home = home
        allowed = [DUE, jobs.c.queue.in_(QUEUES_OF[pool]), *conditions]
        if sparing and pool == "rollout":
            allowed.append(_leaves_a_worker_to_others(home, worker))
        self._next = (
            select(jobs.c.id, OWNER.label("owner"))
            .outerjoin(turns, turns.c.owner == OWNER)
            .where(*allowed)
            .order_by(func.coalesce(turns.c.served, 0), jobs.c.queue != "rollout", jobs.c.queued)
            .limit(1)
        )
        served = home.catalog.upsert(turns).values(owner=bindparam("key"))
        self._serve = served.on_conflict_do_update(index_elements=["owner"], set_={"served": NOW})
        self._claim = (
            jobs.update()
            .where(jobs.c.id == bindparam("job"), *allowed)
            .values(
                status="running",
                attempt=jobs.c.attempt + 1,
                worker=worker,
                lease_until=NOW + home.settings.lease_seconds,
                started=func.coalesce(jobs.c.started, NOW),
            )
            .returning(jobs)
        )

    def claim(self) -> Lease | None:
        """None if no job waits that this worker may take."""
        while job := self._home.catalog.row(self._next):
            with self._home.catalog.write() as db:
                # It locks the key's row, so no two workers each count on the other being free.
                db.execute(self._serve, {"key": job.owner})
                if row := db.execute(self._claim, {"job": job.id}).first():
                    return Lease(self._home, row)
        return None


def is_shared(home: Home) -> bool:
    return bool(home.catalog.rows(select(SHARED))[0][0])


def _leaves_a_worker_to_others(home: Home, worker: str) -> ColumnElement[bool]:
    """False for a key whose jobs hold all the other workers."""
    others = select(heartbeats.c.worker).where(
        heartbeats.c.queue == "rollout",
        heartbeats.c.worker != worker,
        heartbeats.c.device.is_not(None),
        heard_lately(home.settings),
    )
    held = jobs.alias("held")
    holders = select(func.coalesce(held.c.owner, "")).group_by(held.c.owner)
    holders = holders.where(held.c.status == "running", held.c.worker.in_(others), SHARED)
    count = others.with_only_columns(func.count()).scalar_subquery()
    return OWNER.not_in(holders.having(func.count(held.c.worker.distinct()) >= count))
