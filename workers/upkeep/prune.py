"""Removing old results and versions. It is safe beside running servers and workers."""

from dataclasses import dataclass
from datetime import timedelta

from sqlalchemy import Connection, Table, func, select

from workers.catalog.database import AnyRow
from workers.catalog.tables import NOW, answers, champions, datasets, jobs, models
from workers.catalog.versions import ref_of
from workers.jobs.records import UNFINISHED
from workers.store.audit import record
from workers.store.files import remove
from workers.store.home import Home
from workers.upkeep.removal import remove_results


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
    with home.catalog.connect_to_read() as db:
        cutoff = db.execute(select(NOW)).scalar_one() - older_than.total_seconds()
        ended = select(jobs.c.id).where(jobs.c.finished < cutoff, jobs.c.parent.is_(None))
        old_jobs = db.scalars(ended).all()
        old_answers = db.scalars(select(answers.c.id).where(answers.c.created < cutoff)).all()
        old_versions = _old_versions(db, cutoff) if versions else ([], [])
    if not dry_run:
        remove_results(home, old_jobs, old_answers)
        if versions:
            old_versions = _remove_versions(home, cutoff)
    old_models, old_datasets = ([ref_of(row) for row in rows] for rows in old_versions)
    return Pruned(len(old_answers), len(old_jobs), old_models, old_datasets)


def _remove_versions(home: Home, cutoff: float) -> tuple[list[AnyRow], list[AnyRow]]:
    with home.catalog.change() as db:
        # Found again under the lock, since one may have come into use meanwhile.
        old = _old_versions(db, cutoff)
        for table, rows in zip((models, datasets), old, strict=True):
            for row in rows:
                db.execute(table.delete().where(table.c.folder == row.folder))
                record(db, "pruning", ref_of(row), f"It was a {table.name.removesuffix('s')}.")
    for area, rows in zip((home.files.models, home.files.datasets), old, strict=True):
        for row in rows:
            remove(area / row.folder)
    return old


def _old_versions(db: Connection, cutoff: float) -> tuple[list[AnyRow], list[AnyRow]]:
    """The models and the datasets that nothing needs once the old answers are gone."""
    kept = {folder for uses in db.scalars(select(jobs.c.uses).where(UNFINISHED)) for folder in uses}
    young = select(answers.c.model, answers.c.dataset).where(answers.c.created >= cutoff)
    asked = db.execute(young.distinct()).all()
    reigning = {ref_of(row) for row in db.execute(champions.select())}
    old_models = _unneeded(db, models, cutoff, kept | reigning | {row.model for row in asked})
    others = models.c.folder.not_in([row.folder for row in old_models])
    kept.update(db.scalars(select(models.c.dataset).where(others)), (row.dataset for row in asked))
    return old_models, _unneeded(db, datasets, cutoff, kept)


def _unneeded(db: Connection, table: Table, cutoff: float, kept: set[str]) -> list[AnyRow]:
    """`kept` holds references and folders."""
    newest = select(table.c.name, func.max(table.c.version).label("version")).group_by(table.c.name)
    kept = kept | {ref_of(row) for row in db.execute(newest)}
    old = select(table.c.name, table.c.version, table.c.folder).where(table.c.created < cutoff)
    rows = db.execute(old.order_by(table.c.name, table.c.version)).all()
    return [row for row in rows if kept.isdisjoint([ref_of(row), row.folder])]
