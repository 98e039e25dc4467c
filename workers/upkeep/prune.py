"""Removing old results and versions. It is safe beside running servers and workers."""

import shutil
import time
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

from sqlalchemy import Connection, Table, func, select

from workers.catalog import tables
from workers.catalog.tables import NOW, answers, champions, datasets, jobs, models
from workers.catalog.versions import ref_of
from workers.jobs.records import UNFINISHED
from workers.store.files import Files
from workers.store.home import Home

STRAY_SECONDS = 3600
"""A file that the catalog does not name may be about to be named, until it is this old."""


@dataclass(frozen=True)
class Pruned:
    answers: int
    jobs: int
    models: list[str]
    datasets: list[str]


def prune(
    home: Home, older_than: timedelta, *, versions: bool = False, dry_run: bool = False
) -> Pruned:
    """Remove old answers and ended jobs with their results and, if asked, old versions.

    Champions, each name's newest version, and whatever a remaining answer, model or unfinished
    job rests on are always kept.
    """
    with home.catalog.change() as db:
        cutoff = db.execute(select(NOW)).scalar_one() - older_than.total_seconds()
        before = _files_in_use(db)
        job_count = _prune_jobs(db, cutoff)
        answer_count = db.execute(answers.delete().where(answers.c.created < cutoff)).rowcount
        old_models, old_datasets = _prune_versions(db, cutoff) if versions else ([], [])
        after = _files_in_use(db)
        if dry_run:
            db.rollback()
    if not dry_run:
        _remove_files(home.files, before - after, after)
    return Pruned(answer_count, job_count, old_models, old_datasets)


def _prune_jobs(db: Connection, cutoff: float) -> int:
    ended = (jobs.c.finished < cutoff) & jobs.c.parent.is_(None)
    old = select(jobs.c.id).where(ended).correlate(None)
    for column in (
        tables.batch_results.c.batch,
        tables.batch_items.c.batch,
        tables.batches.c.id,
        tables.replays.c.job,
        jobs.c.parent,
    ):
        db.execute(column.table.delete().where(column.in_(old)))
    return db.execute(jobs.delete().where(ended)).rowcount


def _prune_versions(db: Connection, cutoff: float) -> tuple[list[str], list[str]]:
    needed = {
        folder for uses in db.scalars(select(jobs.c.uses).where(UNFINISHED)) for folder in uses
    }
    kept = {ref_of(row) for row in db.execute(champions.select())}
    kept.update(db.scalars(select(answers.c.model).distinct()))
    old_models = _delete(db, models, cutoff, kept | needed)
    kept = set(db.scalars(select(models.c.dataset).union(select(answers.c.dataset))))
    return old_models, _delete(db, datasets, cutoff, kept | needed)


def _delete(db: Connection, table: Table, cutoff: float, kept: set[str]) -> list[str]:
    """`kept` holds references and folders."""
    newest = select(table.c.name, func.max(table.c.version).label("version")).group_by(table.c.name)
    kept = kept | {ref_of(row) for row in db.execute(newest)}
    old = select(table.c.name, table.c.version, table.c.folder).where(table.c.created < cutoff)
    rows = db.execute(old.order_by(table.c.name, table.c.version)).all()
    doomed = [row for row in rows if kept.isdisjoint([ref_of(row), row.folder])]
    for row in doomed:
        db.execute(table.delete().where(table.c.folder == row.folder))
    return [ref_of(row) for row in doomed]


def _files_in_use(db: Connection) -> set[str]:
    columns = datasets.c.folder, models.c.folder, answers.c.trajectories
    queries = [*map(select, columns), select(jobs.c.id).where(UNFINISHED)]
    return {name for query in queries for name in db.scalars(query)}


def _remove_files(files: Files, pruned: set[str], in_use: set[str]) -> None:
    # Never a dataset or model that the catalog did not name: it may be the wrong catalog.
    for area in files.datasets, files.models:
        for path in area.iterdir():
            if path.name in pruned:
                _remove(path)
    for area in files.trajectories, files.checkpoints, files.scratch:
        for path in area.iterdir():
            with suppress(FileNotFoundError):
                age = time.time() - path.stat().st_mtime
                if path.stem in pruned or (path.stem not in in_use and age > STRAY_SECONDS):
                    _remove(path)


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink()
