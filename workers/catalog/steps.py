"""Long changes, made in steps so short that everyone else keeps writing between them."""

import time
from collections.abc import Iterable
from itertools import chain

from sqlalchemy import Executable

from workers.catalog.database import Catalog

STEP_SECONDS = 0.03
"""A question writes three times, and even then hardly notices a wait of this length."""
PAGES_A_STEP = 256
"""A megabyte, which is moved within a step and fits in the room that is kept for a full disk."""
_INCREMENTAL = 2
"""SQLite's number for that kind of `auto_vacuum`."""


def in_steps(catalog: Catalog, statements: Iterable[Executable]) -> None:
    """Run them in order. Any number of them, from the first on, must leave a sound catalog."""
    waiting = iter(statements)
    for first in waiting:
        with catalog.change() as db:
            began = time.monotonic()
            for statement in chain([first], waiting):
                db.execute(statement)
                if time.monotonic() - began > STEP_SECONDS:
                    break
        _give_way(catalog, began)


def shrink(catalog: Catalog) -> None:
    """Give SQLite's free pages back to the disk. PostgreSQL reuses its own by itself."""
    if not catalog.is_local:
        return
    with catalog.connect_to_read() as db:
        if db.exec_driver_sql("PRAGMA auto_vacuum").scalar() != _INCREMENTAL:
            db.exec_driver_sql("PRAGMA auto_vacuum=INCREMENTAL")
            db.exec_driver_sql("VACUUM")
        free = db.exec_driver_sql("PRAGMA freelist_count").scalar_one()
        for _ in range(0, free, PAGES_A_STEP):
            began = time.monotonic()
            # As a script, since the driver stops a single statement after its first page.
            db.connection.executescript(f"PRAGMA incremental_vacuum({PAGES_A_STEP})")
            _give_way(catalog, began)
        # Writers wait while this waits for readers, so it gives up soon.
        patience = db.exec_driver_sql("PRAGMA busy_timeout").scalar_one()
        db.exec_driver_sql("PRAGMA busy_timeout=500")
        try:
            db.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")
        finally:
            db.exec_driver_sql(f"PRAGMA busy_timeout={patience}")


def _give_way(catalog: Catalog, began: float) -> None:
    """SQLite's writers do not queue. They try again now and then, and must find the lock free."""
    if catalog.is_local:
        held = time.monotonic() - began
        # The next step then reuses the log's space, which matters on a full disk.
        with catalog.connect_to_read() as db:
            db.exec_driver_sql("PRAGMA wal_checkpoint(PASSIVE)")
        time.sleep(held)
