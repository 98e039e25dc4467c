"""Connections to the catalog, on SQLite or PostgreSQL."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock
from pydantic_core import from_json, to_json
from sqlalchemy import (
    URL,
    Connection,
    Engine,
    Executable,
    Row,
    Table,
    create_engine,
    event,
    inspect,
    make_url,
    text,
)
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import ArgumentError

from model.core.errors import WhatifError
from workers.catalog.tables import revision
from workers.settings import Settings

FORMAT = "2"
"""The newest migration."""

AnyRow = Row[*tuple[Any, ...]]

_MIGRATION_LOCK = 0x77686174


class Catalog:
    def __init__(self, settings: Settings, *, durable: bool = True) -> None:
        """Without `durable`, a power cut may undo the last commits, though never part of one.

        That suits workers alone: whatever they lose is done again from the job's row.
        """
        self._home = settings.home
        if settings.database_url:
            self.engine = _postgresql(settings.database_url, durable)
        else:
            self.engine = _sqlite(settings.home / "catalog.sqlite", durable)
        self.is_local = self.engine.dialect.name == "sqlite"
        self._reads = self.engine.execution_options(isolation_level="AUTOCOMMIT")

    def connect_to_read(self) -> Connection:
        """Each query sees all that was committed before it. SQLite's driver does so by itself."""
        return (self.engine if self.is_local else self._reads).connect()

    def rows(self, query: Executable, **values: Any) -> list[AnyRow]:
        with self.connect_to_read() as db:
            return list(db.execute(query, values))

    def row(self, query: Executable, **values: Any) -> AnyRow | None:
        return next(iter(self.rows(query, **values)), None)

    def write(self) -> AbstractContextManager[Connection]:
        return self.engine.begin()

    @contextmanager
    def change(self) -> Iterator[Connection]:
        """A transaction on keys, versions or champions, or one that prunes.

        Raising the revision makes such transactions take turns, and tells every API process to
        forget what it remembers.
        """
        with self.write() as db:
            db.execute(revision.update().values(number=revision.c.number + 1))
            yield db

    def upsert(self, table: Table) -> sqlite.Insert | postgresql.Insert:
        return sqlite.insert(table) if self.is_local else postgresql.insert(table)

    def migrate(self) -> bool:
        """Bring the tables up to date, and say whether they were not.

        Any number of processes may do so at once.
        """
        with FileLock(self._home / "catalog.lock"), self.write() as db:
            if _format_of(db) == FORMAT:
                return False
            if self.is_local:
                # It lets the file shrink in steps. A file that has tables needs a VACUUM first.
                db.exec_driver_sql("PRAGMA auto_vacuum=INCREMENTAL")
                db.exec_driver_sql("PRAGMA journal_mode=WAL")
            # SQLite's driver opens no transaction of its own for changes to tables.
            lock = f"SELECT pg_advisory_xact_lock({_MIGRATION_LOCK})"
            db.exec_driver_sql("BEGIN IMMEDIATE" if self.is_local else lock)
            _upgrade(db)
        return True


def _format_of(db: Connection) -> str | None:
    if not inspect(db).has_table("alembic_version"):
        return None
    return db.execute(text("SELECT version_num FROM alembic_version")).scalar()


def _upgrade(db: Connection) -> None:
    # Alembic is slow to import, and most starts have nothing to migrate.
    from alembic import command, config, util

    options = config.Config(attributes={"connection": db})
    options.set_main_option("script_location", "workers.catalog:migrations")
    try:
        command.upgrade(options, FORMAT)
    except util.CommandError as error:
        raise WhatifError(
            f"The catalog has format {_format_of(db)}, and this whatif knows formats up to "
            f"{FORMAT}. Upgrade whatif."
        ) from error


def _engine(url: URL, **options: Any) -> Engine:
    return create_engine(
        url,
        json_serializer=lambda value: to_json(value, inf_nan_mode="null").decode(),
        json_deserializer=from_json,
        hide_parameters=True,
        pool_timeout=5,
        pool_use_lifo=True,
        **options,
    )


def _sqlite(path: Path, durable: bool) -> Engine:
    url = URL.create("sqlite", database=str(path))
    engine = _engine(url, connect_args={"timeout": 10}, max_overflow=-1)

    @event.listens_for(engine, "connect")
    def configure(connection: Any, _: Any) -> None:
        # Deleted rows are zeroed within their page. Whole free pages go when the file shrinks.
        connection.execute("PRAGMA secure_delete=FAST")
        connection.execute(f"PRAGMA synchronous={'FULL' if durable else 'NORMAL'}")

    return engine


def _postgresql(address: str, durable: bool) -> Engine:
    try:
        url = make_url(address)
    except (ArgumentError, ValueError):
        url = None
    if url is None or url.get_backend_name() not in ("postgres", "postgresql"):
        raise WhatifError(
            "WHATIF_DATABASE_URL must look like postgresql://user:password@host/database. "
            "Leave it unset to use SQLite."
        )
    # Behind PgBouncer each transaction may get another session, so nothing is kept in one: no
    # prepared statement, and no setting beyond the transaction's end.
    connect_args = {"connect_timeout": 2, "tcp_user_timeout": 5000, "prepare_threshold": None}
    engine = _engine(
        url.set(drivername="postgresql+psycopg"), connect_args=connect_args, pool_pre_ping=True
    )
    # A process that is paused inside a transaction must not keep its row locks for ever. Workers
    # get less time, since their transactions are short and other workers wait on them.
    setup = f"SET LOCAL idle_in_transaction_session_timeout = '{60 if durable else 5}s'"
    if not durable:
        setup += "; SET LOCAL synchronous_commit = off"

    @event.listens_for(engine, "begin")
    def configure(db: Connection) -> None:
        if db.get_execution_options().get("isolation_level") != "AUTOCOMMIT":
            db.exec_driver_sql(setup)

    return engine
