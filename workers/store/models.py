"""Stored model versions, and their champions."""

from datetime import datetime
from pathlib import Path

import orjson
from pydantic import Field, computed_field
from sqlalchemy import Connection, select

from model.core.card import Card
from model.reports.words.card import CardWords, card_words
from workers.catalog.database import AnyRow
from workers.catalog.tables import NOW, champions, models
from workers.catalog.versions import find_version, next_version, ref_of, stored_name
from workers.errors import NotFound
from workers.store.audit import record
from workers.store.files import digest_of
from workers.store.home import Home


class ModelVersion(Card):
    model: str = Field(description="`name@N`.")
    name: str
    version: int
    champion: bool = Field(description="Whether the bare name means this version.")
    dataset: str = Field(description="The version that it was trained on.")
    created: datetime

    @computed_field(description="The card's figures, rounded and ready to show.")  # type: ignore[prop-decorator]
    @property
    def shown(self) -> CardWords:
        return card_words(self, self.dataset)


def find_model(home: Home, ref: str) -> AnyRow:
    return find_version(home.catalog, models, ref)


def find_champion(home: Home, name: str) -> AnyRow | None:
    try:
        return find_model(home, name)
    except NotFound:
        return None


def get_model(home: Home, ref: str) -> ModelVersion:
    return _describe(home, [find_model(home, ref)])[0]


def list_models(home: Home, name: str | None = None) -> list[ModelVersion]:
    query = models.select().order_by(models.c.name, models.c.version)
    if name:
        with home.catalog.connect_to_read() as db:
            query = query.where(models.c.name == stored_name(db, models, name))
    return _describe(home, home.catalog.rows(query))


def promote(home: Home, name: str, version: int) -> ModelVersion:
    ref = f"{name}@{version}"
    with home.catalog.change() as db:
        # Looked up while the lock is held, so that it cannot be pruned in between.
        set_champion(home, db, find_model(home, ref).name, version)
    return get_model(home, ref)


def champion_version(db: Connection, name: str) -> int | None:
    return db.execute(select(champions.c.version).where(champions.c.name == name)).scalar()


def set_champion(home: Home, db: Connection, name: str, version: int) -> None:
    former = champion_version(db, name)
    if former == version:
        return
    insert = home.catalog.upsert(champions).values(name=name, version=version)
    db.execute(insert.on_conflict_do_update(index_elements=["name"], set_={"version": version}))
    this = (models.c.name == name) & (models.c.version == version)
    db.execute(models.update().where(this).values(promoted=NOW))
    if former:
        record(db, "promotion", f"{name}@{version}", f"It replaced {name}@{former} as champion.")


def insert_model(
    home: Home, db: Connection, name: str, draft: Path, card: Card, dataset: str
) -> int:
    """Store a checkpoint as the next version. If its name has no champion, it becomes that."""
    name = stored_name(db, models, name)
    version = next_version(db, models, name)
    digest = digest_of(draft)
    db.execute(
        models.insert().values(
            name=name,
            version=version,
            folder=home.files.keep(draft, home.files.models),
            digest=digest,
            dataset=dataset,
            card=card.model_dump_json(),
        )
    )
    if champion_version(db, name) is None:
        set_champion(home, db, name, version)
    return version


def _describe(home: Home, rows: list[AnyRow]) -> list[ModelVersion]:
    reigning = {(row.name, row.version) for row in home.catalog.rows(champions.select())}
    return [
        ModelVersion(
            **orjson.loads(row.card),
            model=ref_of(row),
            name=row.name,
            version=row.version,
            champion=(row.name, row.version) in reigning,
            dataset=row.dataset,
            created=row.created,
        )
        for row in rows
    ]
