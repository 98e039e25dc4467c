"""Celery on Redis. Redis may be flushed, frozen, full or away: the catalog has every job."""

import threading
from contextlib import suppress

from celery import Celery
from redis import RedisError

from workers.jobs.broker import Wake
from workers.jobs.records import QUEUE_OF, Queue
from workers.logs import log
from workers.store.redis import TIMEOUT_SECONDS, connect

TASK = "whatif.run"
WAKE_CHANNEL = "whatif:wake"


def celery_app(url: str) -> Celery:
    app = Celery("whatif", broker=url, set_as_current=False, fixups=[])
    timeouts = {"socket_timeout": TIMEOUT_SECONDS, "socket_connect_timeout": TIMEOUT_SECONDS}
    app.conf.update(
        accept_content=["json"],
        task_serializer="json",
        task_ignore_result=True,
        task_publish_retry=False,
        broker_connection_timeout=TIMEOUT_SECONDS,
        broker_connection_retry_on_startup=True,
        broker_channel_error_retry=True,
        # Leases bring lost work back, so Redis need not track unacknowledged messages.
        broker_transport_options=timeouts
        | {"max_retries": 0, "queue_order_strategy": "priority", "ack_emulation": False},
        worker_prefetch_multiplier=1,
        worker_enable_remote_control=False,
        worker_cancel_long_running_tasks_on_connection_loss=True,
    )
    return app


class RedisOutbox:
    def __init__(self, url: str) -> None:
        self.redis = connect(url)
        self.celery = celery_app(url)
        self.reachable = True

    def publish(self, job_id: str, queue: Queue) -> None:
        try:
            self.celery.send_task(TASK, [job_id], queue=queue, ignore_result=True)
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

    def publish(self, job_id: str, queue: Queue) -> None:
        """After one failure, no request waits on Redis until `depths` has found it again."""
        if self.reachable:
            super().publish(job_id, queue)

    def depths(self) -> dict[Queue, int]:
        try:
            depths = {queue: self.redis.llen(queue) for queue in set(QUEUE_OF.values())}
        except RedisError as error:
            log.warning("Redis is not answering", reason=str(error))
            depths = {}
        self.reachable = bool(depths)
        return depths

    def abandon(self, job_id: str) -> None:
        """Celery workers are their supervisor's to restart."""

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
