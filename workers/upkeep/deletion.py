"""Deleting datasets and models, with all that rests on them.

One transaction takes the versions out of use. Erasing their files and results takes longer, and
whichever process finds it unfinished finishes it.
"""

from collections.abc import Callable, Sequence

from pydantic import BaseModel, Field
from sqlalchemy import Connection, Table, func, select

from workers.catalog.database import AnyRow
from workers.catalog.tables import champions, datasets, deletions, models
from workers.catalog.versions import find_version, ref_of
from workers.errors import Conflict
from workers.jobs.records import UNFINISHED, end_jobs
from workers.store.audit import record
from workers.store.datasets import forget_datasets
from workers.store.files import remove
from workers.store.home import Home
from workers.store.models import set_champion
from workers.store.room import using_reserve
from workers.upkeep.dependents import Versions
from workers.upkeep.removal import remove_results


class Deletion(BaseModel):
    """What a deletion removes."""

    datasets: list[str]
    models: list[str]
    answers: int
    jobs: int = Field(description="With their results, such as batches and attributions.")
    unfinished_jobs: int = Field(description="How many of those have to be cancelled.")
    champions: dict[str, str] = Field(description="By name, the version that takes over.")
    notes: list[str] = Field(description="Sentences to read before confirming.")
    deleted: bool = Field(description="False for a dry run.")


def delete(
    home: Home, table: Table, ref: str, *, dry_run: bool = False, cascade: bool = False
) -> Deletion:
    """Delete one version or, given a bare name, all of them."""
    named = find_version(home.catalog, table, ref)
    chosen = table.c.folder == named.folder if "@" in ref else table.c.name == named.name

    def find(db: Connection) -> Versions:
        rows = db.execute(table.select().where(chosen).order_by(table.c.version)).all()
        if table is models:
            return Versions([], rows)
        trained = models.select().where(models.c.dataset.in_([*map(ref_of, rows)]))
        return Versions(rows, db.execute(trained.order_by(models.c.name, models.c.version)).all())

    with home.catalog.connect_to_read() as db:
        foreseen = _describe(db, find(db))
    if dry_run:
        return foreseen
    with using_reserve(home.settings.home):
        with home.catalog.change() as db:
            versions = find(db)
            if versions.datasets and versions.models and not cascade:
                raise Conflict(
                    f"These models were trained on {ref}: {_listed(versions.models)}. Delete them "
                    "first, or set `cascade` to delete them with it."
                )
            _withdraw(home, db, versions)
        erase_deleted(home)
    return foreseen.model_copy(update={"deleted": True})


def erase_deleted(home: Home) -> None:
    with home.catalog.connect_to_read() as db:
        rows = db.execute(deletions.select().where(~deletions.c.erased)).all()
        if not rows:
            return
        versions = Versions(*([r for r in rows if r.kind == t.name] for t in (datasets, models)))
        job_ids, answer_ids = versions.jobs(db), versions.answers(db)
    forget_datasets()
    for row in rows:
        remove(getattr(home.files, row.kind) / row.folder)
    remove_results(home, job_ids, answer_ids)
    with home.catalog.change() as db:
        these = deletions.c.folder.in_([row.folder for row in rows])
        db.execute(deletions.update().where(these).values(erased=True))


def after_each_deletion(home: Home, forget: Callable[[], None]) -> Callable[[], None]:
    """A chore with which a process lets go of deleted data that it may hold in memory."""
    erased = select(func.count()).where(deletions.c.erased)
    known = home.catalog.row(erased)

    def check() -> None:
        nonlocal known
        if (count := home.catalog.row(erased)) != known:
            forget()
            known = count

    return check


def _withdraw(home: Home, db: Connection, versions: Versions) -> None:
    end_jobs(db, versions.jobs(db, UNFINISHED), "cancelled")
    successors = versions.successors(db)
    for table, rows in (datasets, versions.datasets), (models, versions.models):
        for row in rows:
            db.execute(table.delete().where(table.c.folder == row.folder))
            which = {"folder": row.folder, "name": row.name, "version": row.version}
            db.execute(deletions.insert().values(kind=table.name, **which))
            record(db, "deletion", ref_of(row), f"It was a {table.name.removesuffix('s')}.")
    for name, version in successors.items():
        if version:
            set_champion(home, db, name, version)
        else:
            db.execute(champions.delete().where(champions.c.name == name))


def _describe(db: Connection, versions: Versions) -> Deletion:
    taking_over = {name: f"{name}@{n}" for name, n in versions.successors(db).items() if n}
    notes = [f"{ref} becomes the champion of {name}." for name, ref in taking_over.items()]
    for row in versions.datasets[-1:]:
        later = datasets.select().where(datasets.c.name == row.name)
        later = later.where(datasets.c.version > row.version).order_by(datasets.c.version)
        if kept := db.execute(later).all():
            notes.append(f"Later versions stay, and may hold the same rows: {_listed(kept)}.")
    return Deletion(
        datasets=[*map(ref_of, versions.datasets)],
        models=[*map(ref_of, versions.models)],
        answers=len(versions.answers(db)),
        jobs=len(versions.jobs(db)),
        unfinished_jobs=len(versions.jobs(db, UNFINISHED)),
        champions=taking_over,
        notes=notes,
        deleted=False,
    )


def _listed(rows: Sequence[AnyRow]) -> str:
    return ", ".join(map(ref_of, rows))
