"""Celery on Redis. Redis may be flushed, frozen, full or away: the catalog has every job."""

import threading
from contextlib import suppress
from typing import Any

from celery import Celery
from kombu.utils.url import as_url
from redis import ConnectionPool, RedisError

from workers.jobs.broker import MAX_MESSAGES, Wake
from workers.jobs.records import QUEUES_OF, Pool
from workers.logs import log
from workers.store.redis import PREFIX, TIMEOUT_SECONDS, connect

TASK = "whatif.run"
WAKE_CHANNEL = f"{PREFIX}wake"

_CONFIGURATION: dict[str, Any] = {
    "accept_content": ["json"],
    "task_serializer": "json",
    "task_ignore_result": True,
    "task_publish_retry": False,
    "broker_connection_timeout": TIMEOUT_SECONDS,
    "broker_connection_retry_on_startup": True,
    "broker_channel_error_retry": True,
    "broker_transport_options": {
        "global_keyprefix": PREFIX,
        "socket_timeout": TIMEOUT_SECONDS,
        "socket_connect_timeout": TIMEOUT_SECONDS,
        "max_retries": 0,
        # Leases bring lost work back, so Redis need not track unacknowledged messages.
        "ack_emulation": False,
    },
    "worker_prefetch_multiplier": 1,
    "worker_enable_remote_control": False,
    "worker_cancel_long_running_tasks_on_connection_loss": True,
}


class _Celery(Celery):  # type: ignore[misc]
    """It reads the URL as redis-py does, and none of Celery's own environment variables."""

    backend_cls = "disabled"

    def __init__(self, url: str) -> None:
        super().__init__("whatif", loader="app", set_as_current=False, fixups=[])
        given = ConnectionPool.from_url(url).connection_kwargs
        # Celery would read another database from the same URL, and verify no certificate.
        self._address = as_url(
            "redis",
            given.get("host", "localhost"),
            given.get("port"),
            given.get("username"),
            given.get("password"),
            str(given.get("db", 0)),
        )
        tls = {name: value for name, value in given.items() if name.startswith("ssl_")}
        self.config_from_object(
            _CONFIGURATION
            | {"broker_use_ssl": url.startswith("rediss") and {"ssl_cert_reqs": "required"} | tls}
        )

    def connection_for_write(self, url: str | None = None, **options: Any) -> Any:
        return super().connection_for_write(self._address, **options)

    connection_for_read = connection_for_write


class RedisOutbox:
    def __init__(self, url: str) -> None:
        self.redis = connect(url)
        self.celery = _Celery(url)
        self.reachable = True

    def publish(self, job_id: str, pool: Pool) -> None:
        try:
            self.celery.send_task(TASK, [job_id], queue=pool, ignore_result=True)
        except Exception as error:
            self.reachable = False
            log.warning("could not publish", job_id=job_id, reason=str(error))

    def wake(self, job_id: str) -> None:
        with suppress(RedisError):
            self.redis.publish(WAKE_CHANNEL, job_id)


class RedisBroker(RedisOutbox):
    def __init__(self, url: str, wake: Wake) -> None:
        super().__init__(url)
        self._closed = threading.Event()
        threading.Thread(target=self._listen, args=[wake], name="wake-ups", daemon=True).start()

    def publish(self, job_id: str, pool: Pool) -> None:
        """After one failure, no request waits on Redis until `depths` has found it again."""
        if self.reachable:
            super().publish(job_id, pool)

    def depths(self) -> dict[Pool, int]:
        try:
            for pool in QUEUES_OF:
                self.redis.ltrim(PREFIX + pool, 0, MAX_MESSAGES - 1)
            depths = {pool: self.redis.llen(PREFIX + pool) for pool in QUEUES_OF}
        except RedisError as error:
            log.warning("Redis is not answering", reason=str(error))
            depths = {}
        self.reachable = bool(depths)
        return depths

    def abandon(self, worker: str) -> None:
        """Celery workers are their supervisor's to restart."""

    def keep_spare(self) -> None:
        """And to start."""

    def close(self) -> None:
        self._closed.set()
        self.celery.close()

    def _listen(self, wake: Wake) -> None:
        while not self._closed.is_set():
            with suppress(RedisError), self.redis.pubsub(ignore_subscribe_messages=True) as channel:
                channel.subscribe(WAKE_CHANNEL)
                while not self._closed.is_set():
                    if message := channel.get_message(timeout=1):
                        wake(message["data"].decode(errors="replace"))
            self._closed.wait(0.5)
