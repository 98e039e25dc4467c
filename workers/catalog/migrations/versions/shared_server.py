"""Deletions, the audit record, turns between keys, workers' devices, and compressed bodies."""

import zlib

from alembic import op
from sqlalchemy import (
    Boolean,
    Column,
    Double,
    Integer,
    LargeBinary,
    Text,
    and_,
    column,
    select,
    table,
)

revision = "2"
down_revision = "1"


def upgrade() -> None:
    op.add_column("models", Column("promoted", Double))
    op.add_column("jobs", Column("cached_as", Text))
    op.create_index("jobs_by_result", "jobs", ["cached_as"])
    for name in "release", "device", "warning":
        op.add_column("heartbeats", Column(name, Text))
    op.create_table(
        "turns", Column("owner", Text, primary_key=True), Column("served", Double, nullable=False)
    )
    op.create_table(
        "deletions",
        Column("folder", Text, primary_key=True),
        Column("kind", Text, nullable=False),
        Column("name", Text, nullable=False),
        Column("version", Integer, nullable=False),
        Column("erased", Boolean, nullable=False),
    )
    op.create_table(
        "events",
        Column("id", Integer, primary_key=True),
        Column("time", Double, nullable=False),
        Column("action", Text, nullable=False),
        Column("subject", Text, nullable=False),
        Column("detail", Text),
        Column("key", Text),
        Column("account", Text),
    )
    with op.batch_alter_table("batch_items") as items:
        items.alter_column(
            "content", type_=LargeBinary, postgresql_using="convert_to(content, 'UTF8')"
        )
    _compress("batch_items", "content", "batch", "block")
    _compress("answers", "body", "id")


def _compress(name: str, content: str, *keys: str) -> None:
    """A row at a time, since together they may not fit in memory."""
    db, rows = op.get_bind(), table(name, column(content, LargeBinary), *map(column, keys))
    for found in db.execute(select(*rows.c[keys])).mappings().all():
        this = and_(*(rows.c[key] == found[key] for key in keys))
        plain = db.execute(select(rows.c[content]).where(this)).scalar_one()
        db.execute(rows.update().where(this).values({content: zlib.compress(plain, 1)}))
