"""Many jobs at once: finding them, and cancelling them."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import ColumnElement, and_, func, select, true

from workers.catalog.tables import jobs
from workers.catalog.versions import mentions
from workers.jobs.records import BRIEF, UNFINISHED, Job, Kind, Status, describe_job, end_jobs
from workers.store.home import Home

OWNER = func.coalesce(jobs.c.owner, "")
"""Jobs that came without a key count as those of one key."""


def owned_by(*keys: str | None) -> ColumnElement[bool]:
    return OWNER.in_([key or "" for key in keys])


@dataclass(frozen=True)
class Selection:
    """A field that is empty selects every job."""

    kinds: Sequence[Kind] = ()
    statuses: Sequence[Status] = ()
    owners: Sequence[str | None] = ()
    """Ids of keys."""
    subject: str | None = None
    """A model or dataset, or one version of it."""

    @property
    def condition(self) -> ColumnElement[bool]:
        conditions = [owned_by(*self.owners)] if self.owners else []
        for column, allowed in (jobs.c.kind, self.kinds), (jobs.c.status, self.statuses):
            if allowed:
                conditions.append(column.in_(allowed))
        if self.subject:
            conditions.append(mentions(jobs.c.subject, self.subject))
        return and_(true(), *conditions)


def list_jobs(home: Home, selection: Selection, offset: int, limit: int) -> list[Job]:
    query = BRIEF.where(selection.condition).order_by(jobs.c.created.desc(), jobs.c.id)
    return [describe_job(row) for row in home.catalog.rows(query.offset(offset).limit(limit))]


def cancel_jobs(home: Home, selection: Selection) -> int:
    """Cancel those that have not ended, and return how many they were."""
    query = select(jobs.c.id).where(UNFINISHED, jobs.c.parent.is_(None), selection.condition)
    job_ids = [row.id for row in home.catalog.rows(query)]
    with home.catalog.write() as db:
        return end_jobs(db, job_ids, "cancelled")
