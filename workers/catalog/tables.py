"""The catalog's tables. Times are seconds since 1970 on the database's clock."""

import zlib
from typing import Any

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Double,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    TypeDecorator,
)
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.functions import FunctionElement

_LARGE_BYTES = 2**16
"""From here on, saving another eighth of the room is worth four times the fastest level's time."""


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


class Packed(TypeDecorator[bytes]):
    """Bytes that are stored compressed."""

    impl = LargeBinary
    cache_ok = True

    def process_bind_param(self, value: Any, dialect: Any) -> bytes:
        if len(value) < _LARGE_BYTES:
            return zlib.compress(value, 1)
        packer = zlib.compressobj(4, strategy=zlib.Z_FILTERED)
        return packer.compress(value) + packer.flush()

    def process_result_value(self, value: Any, dialect: Any) -> bytes:
        return zlib.decompress(value)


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
    # When it last became the champion.
    Column("promoted", Double),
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
    Column("body", Packed, nullable=False),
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
    # Once the job has succeeded, its result answers every request with this value.
    Column("cached_as", Text),
    Index("jobs_by_result", "cached_as"),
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
    Column("content", Packed, nullable=False),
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
    Column("release", Text),
    Column("device", Text),
    Column("warning", Text),
)

# When a worker last turned to each key's jobs. Jobs without a key count as those of the key "".
turns = Table(
    "turns",
    metadata,
    Column("owner", Text, primary_key=True),
    Column("served", Double, nullable=False, default=NOW),
)

# Deleted versions, whose numbers stay taken. `kind` is the name of the table that held one.
deletions = Table(
    "deletions",
    metadata,
    Column("folder", Text, primary_key=True),
    Column("kind", Text, nullable=False),
    Column("name", Text, nullable=False),
    Column("version", Integer, nullable=False),
    # Whether its files, answers and jobs have gone too.
    Column("erased", Boolean, nullable=False, default=False),
)

events = Table(
    "events",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("time", Double, nullable=False, default=NOW),
    Column("action", Text, nullable=False),
    Column("subject", Text, nullable=False),
    Column("detail", Text),
    Column("key", Text),
    # Of the operating system, where a command worked on the home itself.
    Column("account", Text),
)
