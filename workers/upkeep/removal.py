"""What pruning and deleting share: removing rows in steps, and then what only they named."""

import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from sqlalchemy import Column, Executable, select

from workers.catalog.steps import in_steps, shrink
from workers.catalog.tables import answers, batch_items, batch_results, batches, jobs, replays
from workers.jobs.records import UNFINISHED
from workers.store.files import remove
from workers.store.home import Home
from workers.store.trajectories import TrajectoryStore

STRAY_SECONDS = 3600
"""A draft that nobody has touched for so long was left by a process that died."""
ROWS = 32
"""In one statement: under a megabyte of answers, so that a step ends soon after its time is up."""
RESULT_ROWS = 1024
"""A batch's results are far smaller, at about a kilobyte each."""


def remove_results(home: Home, job_ids: Sequence[str], answer_ids: Sequence[str]) -> None:
    """Jobs go first, so that none is ever seen without its result."""
    in_steps(home.catalog, _delete(job_ids, replays.c.job, jobs.c.parent, jobs.c.id))
    numbers = _numbers_in_use(home)
    in_steps(home.catalog, _delete(answer_ids, answers.c.id))
    # Files before the rest, since on a full disk they make the room for it.
    remove_leftovers(home)
    in_use = _numbers_in_use(home)
    for path in home.files.trajectories.iterdir():
        if path.stem not in in_use and (path.stem in numbers or _is_stray(path)):
            remove(path)
    in_steps(home.catalog, _batches_without_a_job(home))
    shrink(home.catalog)


def remove_leftovers(home: Home) -> None:
    """Never a dataset or model that the catalog does not name: it may be the wrong catalog."""
    TrajectoryStore(home).retain(_numbers_in_use(home))
    # Listed before the catalog is read, so that a training that begins in between is spared.
    checkpoints = list(home.files.checkpoints.iterdir())
    unfinished = {row.id for row in home.catalog.rows(select(jobs.c.id).where(UNFINISHED))}
    for path in checkpoints:
        if path.name not in unfinished:
            remove(path)
    for path in filter(_is_stray, home.files.scratch.iterdir()):
        remove(path)


def _delete(ids: Sequence[str], *columns: Column[str]) -> Iterator[Executable]:
    for first in range(0, len(ids), ROWS):
        for column in columns:
            yield column.table.delete().where(column.in_(ids[first : first + ROWS]))


def _batches_without_a_job(home: Home) -> Iterator[Executable]:
    orphans = select(batches).outerjoin(jobs, jobs.c.id == batches.c.id).where(jobs.c.id.is_(None))
    for batch in home.catalog.rows(orphans):
        for stop in range(RESULT_ROWS, batch.total + RESULT_ROWS, RESULT_ROWS):
            results = batch_results.c
            yield batch_results.delete().where(results.batch == batch.id, results.position < stop)
        yield batch_items.delete().where(batch_items.c.batch == batch.id)
        yield batches.delete().where(batches.c.id == batch.id)


def _numbers_in_use(home: Home) -> set[str]:
    return {row.trajectories for row in home.catalog.rows(select(answers.c.trajectories))}


def _is_stray(path: Path) -> bool:
    with suppress(FileNotFoundError):
        return time.time() - path.stat().st_mtime > STRAY_SECONDS
    return False
