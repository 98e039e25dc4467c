"""Accepting work. A job's row is committed before anyone is told of it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from sqlalchemy import Connection, bindparam, exists, func, select
from sqlalchemy.exc import IntegrityError

from model.core.errors import InvalidInput
from workers.catalog.tables import NOW, answers, deletions, jobs, replays, revision
from workers.catalog.versions import ref_of
from workers.errors import NotFound, QueueFull
from workers.jobs.broker import Broker
from workers.jobs.records import POOL_OF, QUEUE_OF, UNFINISHED, Kind
from workers.jobs.selection import OWNER
from workers.store.files import new_id
from workers.store.home import Home


@dataclass(frozen=True)
class Order:
    """A checked request, with every name resolved to a version."""

    kind: Kind
    subject: str
    request: dict[str, Any]
    uses: Sequence[str]
    """The folders of those versions."""
    shared_as: str | None = None
    """A key's unfinished orders with the same value are one job."""
    cached_as: str | None = None
    """A job that has succeeded answers every later order with the same value."""
    chunks: Callable[[Connection, str], list[dict[str, Any]]] | None = None
    """Stores a batch under the job's id, and returns the request of each chunk."""


@dataclass(frozen=True)
class Replay:
    """An idempotency key, and a hash of the request that it came with."""

    key: str
    fingerprint: str


_SHARED = select(jobs.c.id, (NOW - jobs.c.queued).label("age")).where(
    jobs.c.shared_as == bindparam("shared_as")
)
# `coalesce` keeps SQLite on the index of statuses, and off that of parents.
_WAITING = select(func.count()).where(
    UNFINISHED,
    jobs.c.queue == bindparam("queue"),
    bindparam("key") == OWNER,
    func.coalesce(jobs.c.parent, "") == "",
)
_CACHED = select(jobs.c.id).where(
    jobs.c.cached_as == bindparam("cached_as"),
    # As above, to keep SQLite off an index, here that of statuses.
    func.coalesce(jobs.c.status, "") == "succeeded",
    (jobs.c.kind != "scenario") | exists().where(answers.c.id == jobs.c.cached_as),
)
_DELETED = select(deletions).where(deletions.c.folder.in_(bindparam("folders", expanding=True)))
_HOLD_CHANGES = revision.select().with_for_update(read=True)
_INSERT = jobs.insert()


def replayed_job(home: Home, replay: Replay) -> str | None:
    row = home.catalog.row(replays.select().where(replays.c.key == replay.key))
    if row and row.fingerprint != replay.fingerprint:
        raise InvalidInput(
            "This Idempotency-Key came with a different request before. Use a new key.",
            "Idempotency-Key",
        )
    return row.job if row else None


def submit(
    home: Home, broker: Broker, order: Order, owner: str | None, replay: Replay | None
) -> str:
    """Return the job's id. If the broker is away, the sweeper announces the job later."""
    if order.shared_as:
        # Another key's job waits for that key's turn, and is that key's to cancel.
        order = replace(order, shared_as=f"{owner or ''}:{order.shared_as}")
    while True:
        try:
            with home.catalog.write() as db:
                job_id, announced = _join(db, home, order) or _insert(db, home, order, owner)
                if replay:
                    db.execute(replays.insert(), {**vars(replay), "job": job_id})
            break
        except IntegrityError:
            # Another request took the key, or began the same work, in the meantime.
            if replay and (first := replayed_job(home, replay)):
                return first
            if not order.shared_as:
                raise
    for each in announced:
        broker.publish(each, POOL_OF[QUEUE_OF[order.kind]])
    return job_id


def _cached(db: Connection, order: Order) -> str | None:
    return db.scalar(_CACHED, {"cached_as": order.cached_as}) if order.cached_as else None


def _join(db: Connection, home: Home, order: Order) -> tuple[str, list[str]] | None:
    if done := _cached(db, order):
        return done, []
    if order.shared_as and (job := db.execute(_SHARED, {"shared_as": order.shared_as}).first()):
        # A job that has waited long may have lost its message with the process that sent it.
        return job.id, [job.id] if job.age > home.settings.sweep_seconds else []
    return None


def _insert(db: Connection, home: Home, order: Order, owner: str | None) -> tuple[str, list[str]]:
    queue, limit = QUEUE_OF[order.kind], home.settings.max_queued_jobs
    if db.execute(_WAITING, {"queue": queue, "key": owner or ""}).scalar_one() >= limit:
        raise QueueFull(
            f"You have reached the limit of {limit:,} unfinished jobs. Retry when some have ended, "
            "or cancel some."
        )
    job_id = new_id()
    common = {"kind": order.kind, "queue": queue, "subject": order.subject, "owner": owner}
    own = {name: getattr(order, name) for name in ("request", "uses", "shared_as", "cached_as")}
    db.execute(_INSERT, common | own | {"id": job_id})
    # The same work may have ended since it was looked for, though it cannot from here on.
    if done := _cached(db, order):
        db.execute(jobs.delete().where(jobs.c.id == job_id))
        return done, []
    chunks = {new_id(): request for request in order.chunks(db, job_id)} if order.chunks else {}
    if chunks:
        rows = [{"id": key, "parent": job_id, "request": chunks[key], "uses": []} for key in chunks]
        db.execute(_INSERT, [common | row for row in rows])
    # A deletion either came first and is found here, or comes later and finds this job.
    db.execute(_HOLD_CHANGES)
    if deleted := db.execute(_DELETED, {"folders": list(order.uses)}).first():
        raise NotFound(f"{ref_of(deleted)} has just been deleted.")
    return job_id, list(chunks) or [job_id]
