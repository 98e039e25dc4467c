"""How an API process reaches workers. A message is a job's id, and any message may be lost."""

from collections.abc import Callable
from typing import Protocol

from workers.jobs.records import Queue

Wake = Callable[[str], None]
"""Called, from any thread, with the id of a job that may have ended."""


class Broker(Protocol):
    @property
    def reachable(self) -> bool:
        """As last seen."""

    def publish(self, job_id: str, queue: Queue) -> None:
        """Never raises and never blocks for long."""

    def depths(self) -> dict[Queue, int]:
        """The number of messages in each queue that is in service."""

    def abandon(self, job_id: str) -> None:
        """Hear that a job's lease ran out, before it is published again."""

    def close(self) -> None: ...


class Outbox(Protocol):
    """What a worker sends. Neither call raises."""

    def publish(self, job_id: str, queue: Queue) -> None: ...

    def wake(self, job_id: str) -> None: ...
