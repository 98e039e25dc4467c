"""What rests on some versions of datasets and models, and goes when they are deleted."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import ColumnElement, Connection, select

from workers.catalog.database import AnyRow
from workers.catalog.tables import answers, champions, jobs, models
from workers.catalog.versions import ref_of


@dataclass(frozen=True)
class Versions:
    """Rows with a `name`, a `version` and a `folder`."""

    datasets: Sequence[AnyRow]
    models: Sequence[AnyRow]

    def answers(self, db: Connection) -> Sequence[str]:
        by_model = answers.c.model.in_([*map(ref_of, self.models)])
        by_dataset = answers.c.dataset.in_([*map(ref_of, self.datasets)])
        return db.scalars(select(answers.c.id).where(by_model | by_dataset)).all()

    def jobs(self, db: Connection, *conditions: ColumnElement[bool]) -> list[str]:
        """Those that use one of them, and the trainings that made the models."""
        folders = {row.folder for row in (*self.datasets, *self.models)}
        some = select(jobs.c.id).where(jobs.c.parent.is_(None), *conditions)
        users = db.execute(some.add_columns(jobs.c.uses))
        found = {job.id for job in users if not folders.isdisjoint(job.uses)}
        made = jobs.c.result["model"].as_string().in_([*map(ref_of, self.models)])
        return sorted(found.union(db.scalars(some.where(jobs.c.kind == "training", made))))

    def successors(self, db: Connection) -> dict[str, int | None]:
        """For each name that loses its champion: the one before, or else the newest left."""
        going = {ref_of(row) for row in self.models}
        left = select(models.c.version).where(
            models.c.folder.not_in([row.folder for row in self.models])
        )
        left = left.order_by(models.c.promoted.desc().nulls_last(), models.c.version.desc())
        return {
            row.name: db.scalar(left.where(models.c.name == row.name).limit(1))
            for row in db.execute(champions.select()).all()
            if ref_of(row) in going
        }
