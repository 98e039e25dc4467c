"""Computed numbers by key: a file each, under a cap, with the recent ones in Redis too."""

import os
import zlib
from collections.abc import Container
from contextlib import suppress

from workers.settings import MEGABYTE
from workers.store.home import Home

MAX_REDIS_BYTES = 16 * MEGABYTE
"""A larger value would hold up the messages that share Redis's one thread."""
TRIM_AFTER, TRIM_TO = 1 / 32, 3 / 4
"""Shares of the cap. Eight workers can each write the first before the folder is full again."""


class TrajectoryStore:
    def __init__(self, home: Home) -> None:
        self._files = home.files
        self._cap = home.settings.disk_cache_mb * MEGABYTE
        self._until_trim = 0.0
        self._redis = None
        if home.settings.redis_url:
            # Redis is slow to import, and the embedded mode does without it.
            from workers.store.redis import RedisCache

            self._redis = RedisCache(home.settings.redis_url)

    def get(self, key: str) -> bytes | None:
        """None when they are missing or damaged, and so must be computed again."""
        if self._redis and (content := _unseal(self._redis.get(key))):
            return content
        for path in self._files.computed / key, self._files.trajectories / key:
            with suppress(FileNotFoundError):
                os.utime(path)
                if content := _unseal(path.read_bytes()):
                    return content
        return None

    def put(self, key: str, content: bytes) -> None:
        sealed = _checksum(content) + content
        self._until_trim -= len(sealed)
        if self._until_trim < 0:
            self._trim(TRIM_TO * self._cap - len(sealed))
            self._until_trim = TRIM_AFTER * self._cap
        self._files.write(self._files.computed / key, sealed)
        if self._redis and len(sealed) <= MAX_REDIS_BYTES:
            self._redis.put(key, sealed)

    def retain(self, keys: Container[str]) -> None:
        """Remove the numbers of all other keys. A key's exports go by `key.ending`."""

        def unwanted(name: str) -> bool:
            return name.partition(".")[0] not in keys

        for path in self._files.computed.iterdir():
            if unwanted(path.name):
                path.unlink(missing_ok=True)
        if self._redis:
            self._redis.discard(unwanted)

    def _trim(self, size: float) -> None:
        """Remove the files that were used longest ago, until the rest fit in `size`."""
        files = []
        for path in self._files.computed.iterdir():
            with suppress(FileNotFoundError):
                found = path.stat()
                files.append((found.st_mtime, found.st_size, path))
        for _, taken, path in sorted(files, reverse=True):
            size -= taken
            if size < 0:
                # Windows keeps a file that is being read, and the next trim takes it.
                with suppress(FileNotFoundError, PermissionError):
                    path.unlink()


def _checksum(content: bytes) -> bytes:
    return zlib.crc32(content).to_bytes(4)


def _unseal(sealed: bytes | None) -> bytes | None:
    if sealed and (content := sealed[4:]) and sealed[:4] == _checksum(content):
        return content
    return None
