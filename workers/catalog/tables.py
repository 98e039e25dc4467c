"""The catalog's tables. Times are seconds since 1970 on the database's clock."""

from typing import Any

from sqlalchemy import (
    JSON,
    BigInteger,
    Column,
    Double,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
)
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.functions import FunctionElement


class Now(FunctionElement[float]):
    """The database's clock, so that leases hold between machines whose own clocks differ."""

    type = Double()
    inherit_cache = True


@compiles(Now, "sqlite")
def _sqlite_now(*_: Any, **__: Any) -> str:
    return "((julianday('now') - 2440587.5) * 86400.0)"


@compiles(Now, "postgresql")
def _postgresql_now(*_: Any, **__: Any) -> str:
    return "date_part('epoch', statement_timestamp())"


NOW = Now()
metadata = MetaData()

revision = Table("revision", metadata, Column("number", BigInteger, nullable=False))

keys = Table(
    "keys",
    metadata,
    Column("id", Text, primary_key=True),
    Column("name", Text, nullable=False),
    Column("role", Text, nullable=False),
    Column("hash", Text, nullable=False),
    Column("created", Double, nullable=False, default=NOW),
    Column("revoked", Double),
)

datasets = Table(
    "datasets",
    metadata,
    Column("name", Text, primary_key=True),
    Column("version", Integer, primary_key=True),
    Column("folder", Text, nullable=False),
    Column("digest", Text, nullable=False),
    Column("summary", JSON, nullable=False),
    Column("created", Double, nullable=False, default=NOW),
)

models = Table(
    "models",
    metadata,
    Column("name", Text, primary_key=True),
    Column("version", Integer, primary_key=True),
    Column("folder", Text, nullable=False),
    Column("digest", Text, nullable=False),
    Column("dataset", Text, nullable=False),
    Column("card", Text, nullable=False),
    Column("created", Double, nullable=False, default=NOW),
)

champions = Table(
    "champions",
    metadata,
    Column("name", Text, primary_key=True),
    Column("version", Integer, nullable=False),
)

answers = Table(
    "answers",
    metadata,
    Column("id", Text, primary_key=True),
    Column("model", Text, nullable=False),
    Column("dataset", Text, nullable=False),
    Column("trajectories", Text, nullable=False),
    Column("created", Double, nullable=False, default=NOW),
    Column("request", JSON, nullable=False),
    Column("body", LargeBinary, nullable=False),
)

jobs = Table(
    "jobs",
    metadata,
    Column("id", Text, primary_key=True),
    Column("kind", Text, nullable=False),
    Column("queue", Text, nullable=False),
    Column("status", Text, nullable=False, default="queued"),
    Column("parent", Text),
    Column("subject", Text, nullable=False),
    Column("owner", Text),
    # Held only while the job is unfinished, so that identical requests find it.
    Column("shared_as", Text),
    Column("attempt", Integer, nullable=False, default=0),
    Column("crashes", Integer, nullable=False, default=0),
    Column("worker", Text),
    Column("lease_until", Double),
    Column("progress", Double, nullable=False, default=0),
    Column("stage", Text),
    Column("created", Double, nullable=False, default=NOW),
    Column("queued", Double, nullable=False, default=NOW),
    Column("started", Double),
    Column("finished", Double),
    # The folders of the versions that the job needs, which pruning leaves alone.
    Column("uses", JSON, nullable=False),
    Column("request", JSON, nullable=False),
    Column("losses", JSON, nullable=False, default=[]),
    Column("result", JSON(none_as_null=True)),
    Column("error", JSON(none_as_null=True)),
    Index("jobs_by_status", "status", "queue", "queued"),
    Index("jobs_by_kind", "kind", "created"),
    Index("jobs_by_parent", "parent"),
    Index("jobs_by_request", "shared_as", unique=True),
)

replays = Table(
    "replays",
    metadata,
    Column("key", Text, primary_key=True),
    Column("fingerprint", Text, nullable=False),
    Column("job", Text, nullable=False),
)

batches = Table(
    "batches",
    metadata,
    Column("id", Text, primary_key=True),
    Column("labels", JSON, nullable=False),
    Column("total", Integer, nullable=False),
    Column("done", Integer, nullable=False, default=0),
    Column("failed", Integer, nullable=False, default=0),
)

batch_items = Table(
    "batch_items",
    metadata,
    Column("batch", Text, primary_key=True),
    Column("block", Integer, primary_key=True),
    Column("content", Text, nullable=False),
)

batch_results = Table(
    "batch_results",
    metadata,
    Column("batch", Text, primary_key=True),
    Column("position", Integer, primary_key=True),
    Column("lines", LargeBinary, nullable=False),
)

heartbeats = Table(
    "heartbeats",
    metadata,
    Column("worker", Text, primary_key=True),
    Column("queue", Text, nullable=False),
    Column("seen", Double, nullable=False, default=NOW),
)
