"""Which workers are alive. A busy Celery worker ignores pings, so it is read from the catalog."""

import os
import socket
from datetime import datetime

from pydantic import BaseModel, Field
from sqlalchemy import ColumnElement

from workers.catalog.tables import NOW, heartbeats
from workers.jobs.records import Pool
from workers.settings import Settings
from workers.store.home import Home


class LiveWorker(BaseModel):
    worker: str = Field(description="`host:pid`.")
    queue: Pool
    device: str | None = Field(description="`cpu`, or `cuda:` and the GPU. Null while it starts.")
    release: str | None = Field(description="Of whatif. Null for 0.2.0 and earlier.")
    warning: str | None = Field(description="Such as why it does not use a GPU that is there.")
    seen: datetime


def worker_name() -> str:
    return f"{socket.gethostname()}:{os.getpid()}"


def heard_lately(settings: Settings) -> ColumnElement[bool]:
    return heartbeats.c.seen > NOW - settings.lease_seconds / 2


def live_workers(home: Home, pool: Pool | None = None) -> list[LiveWorker]:
    query = heartbeats.select().where(heard_lately(home.settings))
    rows = home.catalog.rows(query.order_by(heartbeats.c.queue, heartbeats.c.worker))
    return [LiveWorker(**row._asdict()) for row in rows if pool in (None, row.queue)]


def runs_here(home: Home, pool: Pool) -> bool:
    """Whether this host has a live worker: a container's health check."""
    hosts = {each.worker.rpartition(":")[0] for each in live_workers(home, pool)}
    return socket.gethostname() in hosts
