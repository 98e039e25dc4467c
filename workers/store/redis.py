"""Connections to Redis, and the cache that is kept there."""

from contextlib import suppress
from typing import cast

from redis import Redis, RedisError
from redis.backoff import NoBackoff
from redis.retry import Retry

from model.core.errors import WhatifError

TIMEOUT_SECONDS = 1
CACHE_SECONDS = 3600


def connect(url: str) -> Redis:
    """A client that gives up at once. It connects on first use."""
    if not url.startswith(("redis://", "rediss://")):
        raise WhatifError("WHATIF_REDIS_URL must look like redis://host:6379/0.")
    return Redis.from_url(
        url,
        socket_timeout=TIMEOUT_SECONDS,
        socket_connect_timeout=TIMEOUT_SECONDS,
        retry=Retry(NoBackoff(), 0),
    )


class RedisCache:
    """Every key expires, so that `volatile-lru` can evict trajectories and never a message."""

    def __init__(self, url: str) -> None:
        self._redis = connect(url)

    def get(self, key: str) -> bytes | None:
        with suppress(RedisError):
            return cast(bytes | None, self._redis.get(f"whatif:trajectories:{key}"))
        return None

    def put(self, key: str, content: bytes) -> None:
        with suppress(RedisError):
            self._redis.set(f"whatif:trajectories:{key}", content, ex=CACHE_SECONDS)
