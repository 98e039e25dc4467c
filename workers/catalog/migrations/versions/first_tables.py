"""The first tables."""

from alembic import op
from sqlalchemy import JSON, BigInteger, Column, Double, Integer, LargeBinary, Text

revision = "1"
down_revision = None


def upgrade() -> None:
    op.create_table("revision", Column("number", BigInteger, nullable=False))
    op.create_table(
        "keys",
        Column("id", Text, primary_key=True),
        Column("name", Text, nullable=False),
        Column("role", Text, nullable=False),
        Column("hash", Text, nullable=False),
        Column("created", Double, nullable=False),
        Column("revoked", Double),
    )
    op.create_table(
        "datasets",
        Column("name", Text, primary_key=True),
        Column("version", Integer, primary_key=True),
        Column("folder", Text, nullable=False),
        Column("digest", Text, nullable=False),
        Column("summary", JSON, nullable=False),
        Column("created", Double, nullable=False),
    )
    op.create_table(
        "models",
        Column("name", Text, primary_key=True),
        Column("version", Integer, primary_key=True),
        Column("folder", Text, nullable=False),
        Column("digest", Text, nullable=False),
        Column("dataset", Text, nullable=False),
        Column("card", Text, nullable=False),
        Column("created", Double, nullable=False),
    )
    op.create_table(
        "champions",
        Column("name", Text, primary_key=True),
        Column("version", Integer, nullable=False),
    )
    op.create_table(
        "answers",
        Column("id", Text, primary_key=True),
        Column("model", Text, nullable=False),
        Column("dataset", Text, nullable=False),
        Column("trajectories", Text, nullable=False),
        Column("created", Double, nullable=False),
        Column("request", JSON, nullable=False),
        Column("body", LargeBinary, nullable=False),
    )
    op.create_table(
        "jobs",
        Column("id", Text, primary_key=True),
        Column("kind", Text, nullable=False),
        Column("queue", Text, nullable=False),
        Column("status", Text, nullable=False),
        Column("parent", Text),
        Column("subject", Text, nullable=False),
        Column("owner", Text),
        Column("shared_as", Text),
        Column("attempt", Integer, nullable=False),
        Column("crashes", Integer, nullable=False),
        Column("worker", Text),
        Column("lease_until", Double),
        Column("progress", Double, nullable=False),
        Column("stage", Text),
        Column("created", Double, nullable=False),
        Column("queued", Double, nullable=False),
        Column("started", Double),
        Column("finished", Double),
        Column("uses", JSON, nullable=False),
        Column("request", JSON, nullable=False),
        Column("losses", JSON, nullable=False),
        Column("result", JSON),
        Column("error", JSON),
    )
    op.create_index("jobs_by_kind", "jobs", ["kind", "created"])
    op.create_index("jobs_by_parent", "jobs", ["parent"])
    op.create_index("jobs_by_request", "jobs", ["shared_as"], unique=True)
    op.create_index("jobs_by_status", "jobs", ["status", "queue", "queued"])
    op.create_table(
        "replays",
        Column("key", Text, primary_key=True),
        Column("fingerprint", Text, nullable=False),
        Column("job", Text, nullable=False),
    )
    op.create_table(
        "batches",
        Column("id", Text, primary_key=True),
        Column("labels", JSON, nullable=False),
        Column("total", Integer, nullable=False),
        Column("done", Integer, nullable=False),
        Column("failed", Integer, nullable=False),
    )
    op.create_table(
        "batch_items",
        Column("batch", Text, primary_key=True),
        Column("block", Integer, primary_key=True),
        Column("content", Text, nullable=False),
    )
    op.create_table(
        "batch_results",
        Column("batch", Text, primary_key=True),
        Column("position", Integer, primary_key=True),
        Column("lines", LargeBinary, nullable=False),
    )
    op.create_table(
        "heartbeats",
        Column("worker", Text, primary_key=True),
        Column("queue", Text, nullable=False),
        Column("seen", Double, nullable=False),
    )
    op.execute("INSERT INTO revision (number) VALUES (0)")
