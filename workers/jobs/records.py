"""Jobs as callers see them, and the changes of state that need no lease."""

import re
from collections.abc import Sequence
from datetime import datetime
from typing import Any, Literal

from pydantic import BaseModel, Field
from sqlalchemy import Connection, bindparam, func, select

from model.core.card import Loss
from workers.catalog.database import AnyRow
from workers.catalog.tables import NOW, jobs, keys
from workers.errors import Conflict, Failure, NotFound
from workers.store.home import Home

Status = Literal["queued", "running", "succeeded", "failed", "cancelled"]
Kind = Literal[
    "scenario",
    "hubverse",
    "batch",
    "comparison",
    "attribution",
    "recommendation",
    "training",
    "evaluation",
]
Queue = Literal["rollout", "batch", "train"]
Pool = Literal["rollout", "train"]

QUEUES_OF: dict[Pool, tuple[Queue, ...]] = {"rollout": ("rollout", "batch"), "train": ("train",)}
"""The queues that each kind of worker takes from, the most urgent first."""

POOL_OF: dict[Queue, Pool] = {queue: pool for pool in QUEUES_OF for queue in QUEUES_OF[pool]}

QUEUE_OF: dict[Kind, Queue] = {
    "scenario": "rollout",
    "hubverse": "rollout",
    "batch": "batch",
    "comparison": "batch",
    "attribution": "batch",
    "recommendation": "batch",
    "training": "train",
    "evaluation": "train",
}

UNFINISHED = (jobs.c.status == "queued") | (jobs.c.status == "running")
_IS_BATCH = (jobs.c.kind == "batch") & jobs.c.parent.is_(None)
RUNNABLE = ~_IS_BATCH
"""A batch's own row is never run: its chunks are, as rows that name it as their parent."""


class Job(BaseModel):
    id: str
    kind: Kind
    subject: str = Field(description="The model or dataset that it works on.")
    owner: str | None = Field(description="The id of the key that submitted it.")
    owner_name: str | None = Field(description="That key's name.")
    status: Status
    progress: float = Field(ge=0, le=1)
    stage: str | None
    seconds_left: float | None = Field(description="An estimate from the pace so far.")
    attempt: int = Field(description="How many times a worker has taken it.")
    created: datetime
    started: datetime | None
    finished: datetime | None
    losses: list[Loss] = Field([], description="Of a training, as they arrive. Not in lists.")
    result: dict[str, Any] | None = Field(None, description="Not in lists, nor once it is pruned.")
    error: Failure | None

    @property
    def done(self) -> bool:
        return self.status not in ("queued", "running")


_LARGE = ("request", "uses", "losses", "result")
BRIEF = (
    select(*(c for c in jobs.c if c.name not in _LARGE), NOW.label("now"))
    .add_columns(keys.c.name.label("owner_name"))
    .outerjoin(keys, keys.c.id == jobs.c.owner)
    .where(jobs.c.parent.is_(None))
)
_ONE = BRIEF.add_columns(jobs.c.losses, jobs.c.result).where(jobs.c.id == bindparam("id"))


def is_id(text: str) -> bool:
    return re.fullmatch(r"[0-9a-f]{1,64}", text) is not None


def get_job(home: Home, job_id: str) -> Job:
    if is_id(job_id) and (row := home.catalog.row(_ONE, id=job_id)):
        return describe_job(row)
    raise NotFound(f"No job {job_id!r}. It may have been pruned.", "id", job_id)


def count_unfinished(home: Home) -> dict[tuple[str, str], int]:
    """By queue and status."""
    groups = jobs.c.queue, jobs.c.status
    query = select(*groups, func.count()).where(UNFINISHED, RUNNABLE).group_by(*groups)
    return {(queue, status): count for queue, status, count in home.catalog.rows(query)}


def unfinished_among(home: Home, job_ids: Sequence[str]) -> set[str]:
    query = select(jobs.c.id).where(UNFINISHED, jobs.c.id.in_(job_ids))
    return {row.id for row in home.catalog.rows(query)}


def a_question_waits(home: Home) -> bool:
    waiting = select(jobs.c.id).where(jobs.c.status == "queued", jobs.c.queue == "rollout")
    return home.catalog.row(waiting.limit(1)) is not None


def cancel_job(home: Home, job_id: str) -> Job:
    """A worker that holds the job stops within a second or so, and can commit nothing more."""
    get_job(home, job_id)
    with home.catalog.write() as db:
        end_jobs(db, [job_id], "cancelled")
    job = get_job(home, job_id)
    if job.status != "cancelled":
        raise Conflict(f"Job {job_id} has already {job.status}, so it cannot be cancelled.")
    return job


def ending(status: Status) -> dict[str, Any]:
    """The columns that change when a job ends."""
    values = {"status": status, "finished": NOW, "shared_as": None}
    return values | ({"progress": 1, "stage": None} if status == "succeeded" else {})


def end_jobs(
    db: Connection, job_ids: Sequence[str], status: Status, error: Failure | None = None
) -> int:
    """End those that have not ended, with their chunks, and return how many they were."""
    update = jobs.update().where(UNFINISHED)
    # Chunks before their batch, the order in which workers lock them.
    db.execute(update.where(jobs.c.parent.in_(job_ids)).values(ending("cancelled")))
    values = ending(status) | {"error": error and error.model_dump()}
    return db.execute(update.where(jobs.c.id.in_(job_ids)).values(values)).rowcount


def describe_job(row: AnyRow) -> Job:
    left = None
    if row.status == "running" and row.progress > 0:
        left = round((row.now - row.started) * (1 - row.progress) / row.progress, 1)
    return Job(**row._asdict(), seconds_left=left)
