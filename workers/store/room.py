"""Room on the disk: whether there is any, and a reserve with which a full one can be cleared."""

import random
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from workers.settings import MEGABYTE
from workers.store.files import Files, new_id

RESERVE = "reserve"
RESERVE_BYTES = 8 * MEGABYTE
"""Removing rows takes room, for SQLite's log. This holds several steps of a pruning."""
PROBE_BYTES = MEGABYTE // 2
"""About what one fresh answer writes."""


def require_room(files: Files) -> None:
    """Raise the system's own error unless a file can be written. Quotas show only in that way."""
    probe = files.scratch / new_id()
    try:
        probe.write_bytes(bytes(PROBE_BYTES))
    finally:
        probe.unlink(missing_ok=True)


def is_full(home: Path) -> bool:
    return shutil.disk_usage(home).free < RESERVE_BYTES


def keep_reserve(home: Path) -> None:
    """Set room aside, unless that would take the last of it."""
    if not (home / RESERVE).exists() and shutil.disk_usage(home).free > 2 * RESERVE_BYTES:
        _reserve(home)


@contextmanager
def using_reserve(home: Path) -> Iterator[None]:
    """For work that frees room, but needs some to begin."""
    if not (home.is_dir() and is_full(home)):
        yield
        return
    (home / RESERVE).unlink(missing_ok=True)
    for path in home.glob("computed/*"):
        if is_full(home):
            path.unlink(missing_ok=True)
    try:
        yield
    finally:
        _reserve(home)


def _reserve(home: Path) -> None:
    with suppress(OSError):
        # Random, since a file system may store zeros in no room at all.
        Files(home).write(home / RESERVE, random.randbytes(RESERVE_BYTES))
