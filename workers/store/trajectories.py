"""Trajectories by key: a file each, with the recent ones in Redis or in this process."""

import threading
import zlib
from contextlib import suppress
from typing import Protocol

from cachetools import LRUCache

from workers.settings import MEGABYTE, Settings
from workers.store.home import Home

MAX_CACHED_BYTES = 16 * MEGABYTE


class TrajectoryStore:
    def __init__(self, home: Home) -> None:
        self._files = home.files
        self._cache = _open_cache(home.settings)

    def get(self, key: str) -> bytes | None:
        """None when they are missing or damaged, and so must be computed again."""
        if content := _unseal(self._cache.get(key)):
            return content
        with suppress(FileNotFoundError):
            return _unseal((self._files.trajectories / key).read_bytes())
        return None

    def put(self, key: str, content: bytes) -> None:
        sealed = _checksum(content) + content
        self._files.write(self._files.trajectories / key, sealed)
        if len(sealed) <= MAX_CACHED_BYTES:
            self._cache.put(key, sealed)


def _checksum(content: bytes) -> bytes:
    return zlib.crc32(content).to_bytes(4)


def _unseal(sealed: bytes | None) -> bytes | None:
    if sealed and (content := sealed[4:]) and sealed[:4] == _checksum(content):
        return content
    return None


class _Cache(Protocol):
    def get(self, key: str) -> bytes | None: ...

    def put(self, key: str, content: bytes) -> None: ...


def _open_cache(settings: Settings) -> _Cache:
    if not settings.redis_url:
        return _LocalCache(settings.cache_mb * MEGABYTE)
    # Redis is slow to import, and the embedded mode does without it.
    from workers.store.redis import RedisCache

    return RedisCache(settings.redis_url)


class _LocalCache:
    def __init__(self, size: int) -> None:
        self._items: LRUCache[str, bytes] = LRUCache(size, getsizeof=len)
        self._lock = threading.Lock()

    def get(self, key: str) -> bytes | None:
        with self._lock:
            return self._items.get(key)

    def put(self, key: str, content: bytes) -> None:
        if len(content) <= self._items.maxsize:
            with self._lock:
                self._items[key] = content
