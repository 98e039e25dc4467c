"""Connections to Redis, and the cache that is kept there."""

from collections.abc import Callable
from contextlib import suppress
from typing import cast

from redis import Redis, RedisError
from redis.backoff import NoBackoff
from redis.retry import Retry

from model.core.errors import WhatifError

PREFIX = "whatif:"
"""Of every key, so that Redis can be shared with other programs."""
TIMEOUT_SECONDS = 1
"""Redis answers in a millisecond or not at all, and callers wait while it is tried."""
CACHE_SECONDS = 3600
"""A table is mostly asked for in the sitting in which its answer was."""
_NUMBERS = f"{PREFIX}trajectories:"


def connect(url: str) -> Redis:
    """A client that gives up at once. It connects on first use."""
    with suppress(ValueError):
        if url.startswith(("redis://", "rediss://")):
            return Redis.from_url(
                url,
                socket_timeout=TIMEOUT_SECONDS,
                socket_connect_timeout=TIMEOUT_SECONDS,
                retry=Retry(NoBackoff(), 0),
            )
    raise WhatifError("WHATIF_REDIS_URL must look like redis://host:6379/0.")


class RedisCache:
    """Every key expires, so that `volatile-lru` can evict trajectories and never a message."""

    def __init__(self, url: str) -> None:
        self._redis = connect(url)

    def get(self, key: str) -> bytes | None:
        with suppress(RedisError):
            return cast(bytes | None, self._redis.get(_NUMBERS + key))
        return None

    def put(self, key: str, content: bytes) -> None:
        with suppress(RedisError):
            self._redis.set(_NUMBERS + key, content, ex=CACHE_SECONDS)

    def discard(self, unwanted: Callable[[str], bool]) -> None:
        """While Redis is away, they are left to expire."""
        with suppress(RedisError):
            for name in self._redis.scan_iter(f"{_NUMBERS}*", count=1000):
                if unwanted(name.decode().removeprefix(_NUMBERS)):
                    self._redis.delete(name)
