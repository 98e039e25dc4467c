"""How an API process reaches workers.

A message is a job's id, and any message may be lost. It only wakes a worker, which then takes jobs
from the catalog in their turn until none is left.
"""

from collections.abc import Callable
from typing import Protocol

from workers.jobs.records import Pool

MAX_MESSAGES = 256
"""A pool's oldest are dropped. Busy workers read none, and no pool has so many to wake."""

Wake = Callable[[str], None]
"""Called, from any thread, with the id of a job that may have ended."""


class Broker(Protocol):
    @property
    def reachable(self) -> bool:
        """As last seen."""

    def publish(self, job_id: str, pool: Pool) -> None:
        """Never raises and never blocks for long."""

    def depths(self) -> dict[Pool, int]:
        """The number of messages for each pool that is in service."""

    def abandon(self, worker: str) -> None:
        """Hear that a worker let its lease run out, before the job is published again."""

    def keep_spare(self) -> None:
        """Hear that several keys share the server, so that one rollout worker is held back."""

    def close(self) -> None: ...


class Outbox(Protocol):
    """What a worker sends. Neither call raises."""

    def publish(self, job_id: str, pool: Pool) -> None: ...

    def wake(self, job_id: str) -> None: ...
