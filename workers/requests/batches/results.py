"""A batch's results: lines of JSON for each scenario, read back a page at a time."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import polars as pl
from sqlalchemy import Connection, select

from model.reports.tables.rows import COLUMNS
from workers.catalog.tables import NOW, batch_results, batches, jobs
from workers.errors import NotFound
from workers.jobs.records import UNFINISHED, Status, ending, is_id
from workers.store.home import Home

PAGE = 2000


@dataclass(frozen=True)
class Batch:
    id: str
    status: Status
    total: int
    done: int
    schema: pl.Schema


def get_batch(home: Home, batch_id: str) -> Batch:
    query = select(batches, jobs.c.status).join_from(batches, jobs, jobs.c.id == batches.c.id)
    row = home.catalog.row(query.where(batches.c.id == batch_id)) if is_id(batch_id) else None
    if row is None:
        raise NotFound(f"No batch {batch_id!r}. It may have been pruned.", "id", batch_id)
    labels = {
        name: {"int": int, "float": float}.get(kind, str) for name, kind in row.labels.items()
    }
    schema = pl.Schema({"index": int, **labels, **COLUMNS, "model": str, "error": str})
    return Batch(row.id, row.status, row.total, row.done, schema)


def pages(home: Home, batch: Batch, start: int, stop: int) -> Iterator[pl.DataFrame]:
    """The rows of the finished scenarios from `start` up to `stop`. The first page is empty."""
    yield batch.schema.to_frame()
    position = batch_results.c.position
    query = select(batch_results.c.lines).where(batch_results.c.batch == batch.id)
    for first in range(start, stop, PAGE):
        page = query.where(position >= first, position < min(first + PAGE, stop))
        if rows := home.catalog.rows(page.order_by(position)):
            yield pl.read_ndjson(b"".join(row.lines for row in rows), schema=batch.schema)


def record(db: Connection, batch_id: str, lines: Mapping[int, bytes], failed: int) -> None:
    """Store some scenarios' rows, and move the batch's job on."""
    rows = [{"batch": batch_id, "position": index, "lines": lines[index]} for index in lines]
    db.execute(batch_results.insert(), rows)
    count = batches.update().where(batches.c.id == batch_id).returning(batches)
    count = count.values(done=batches.c.done + len(lines), failed=batches.c.failed + failed)
    batch = db.execute(count).one()
    values: dict[str, Any] = {
        "status": "running",
        "progress": batch.done / batch.total,
        "stage": f"{batch.done:,} of {batch.total:,} scenarios",
    }
    if batch.done == len(lines):
        values["started"] = NOW
    if batch.done == batch.total:
        values |= ending("succeeded")
        values["result"] = {"scenarios": batch.total, "failed": batch.failed}
    db.execute(jobs.update().where(jobs.c.id == batch_id, UNFINISHED).values(values))
