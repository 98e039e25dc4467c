"""What one API process holds: the home, the broker, and what it remembers between requests."""

import asyncio
import threading
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from functools import lru_cache, partial
from typing import Annotated

from cachetools import LRUCache
from fastapi import Depends, Request
from fastapi.concurrency import run_in_threadpool

from workers.background import repeat
from workers.brokers.embedded import EmbeddedBroker
from workers.catalog.revision import RevisionReader
from workers.jobs.broker import Broker
from workers.jobs.presence import live_workers
from workers.jobs.records import unfinished_among
from workers.jobs.sweeper import Sweeper
from workers.requests.pins import pin_versions
from workers.requests.warming import PAUSE_SECONDS, Warmer
from workers.settings import MEGABYTE, Settings
from workers.store.datasets import forget_datasets
from workers.store.home import Home
from workers.store.keys import read_keyring
from workers.store.room import keep_reserve
from workers.store.trajectories import TrajectoryStore
from workers.upkeep.deletion import after_each_deletion, erase_deleted

POLL_SECONDS = 0.25
"""A wake-up that was lost delays its caller by no more than this."""
ERASING_SECONDS = 60
"""How often a deletion that another process left half done is looked for."""

Reply = tuple[bytes, bytes]
"""A request's body, and the answer to it."""


class Snapshot:
    """What was read from the catalog at one revision. The next revision starts a new one."""

    def __init__(self, home: Home, revision: int) -> None:
        self.revision = revision
        self.keyring = read_keyring(home)
        self.replies: LRUCache[bytes, Reply] = LRUCache(
            home.settings.cache_mb * MEGABYTE, getsizeof=lambda reply: sum(map(len, reply))
        )
        self.pin = lru_cache(256)(partial(pin_versions, home))

    def remember(self, request: bytes, answer: bytes) -> None:
        if len(request) + len(answer) <= self.replies.maxsize:
            self.replies[request] = request, answer


class Service:
    def __init__(self, home: Home, local: bool) -> None:
        self.home = home
        self.local = local
        self.draining = False
        """Set on shutdown, so that callers who wait for a job get their 202 at once."""
        self.unmanned = False
        """Whether no rollout worker was alive when somebody last waited."""
        self.trajectories = TrajectoryStore(home)
        self.revisions = RevisionReader(home.catalog)
        self._loop = asyncio.get_running_loop()
        self._watchers: dict[str, list[asyncio.Event]] = {}
        self._snapshot = Snapshot(home, -1)
        self._refreshing = asyncio.Lock()
        self.broker = self._open_broker(home.settings)

    async def snapshot(self) -> Snapshot:
        """It reflects every change that any process committed before this call."""
        revision = await self.revisions.read()
        if self._snapshot.revision != revision:
            async with self._refreshing:
                if self._snapshot.revision != revision:
                    self._snapshot = await run_in_threadpool(Snapshot, self.home, revision)
        return self._snapshot

    @contextmanager
    def watch(self, job_id: str) -> Iterator[asyncio.Event]:
        """An event that is set when the job may have ended. A wake-up can be lost."""
        event = asyncio.Event()
        watchers = self._watchers.setdefault(job_id, [])
        watchers.append(event)
        try:
            yield event
        finally:
            watchers.remove(event)
            if not watchers:
                del self._watchers[job_id]

    def look_for_ended(self) -> None:
        """Make up for lost wake-ups, with one query however many callers wait."""
        if watched := list(self._watchers):
            for job_id in set(watched) - unfinished_among(self.home, watched):
                self._wake(job_id)
            self.unmanned = not live_workers(self.home, "rollout")

    def _open_broker(self, settings: Settings) -> Broker:
        if not settings.redis_url:
            return EmbeddedBroker(settings, self._wake, serving=not self.local)
        # Redis and Celery are slow to import, and the embedded mode needs neither.
        from workers.brokers.redis import RedisBroker

        return RedisBroker(settings.redis_url, self._wake)

    def _wake(self, job_id: str) -> None:
        for event in list(self._watchers.get(job_id, ())):
            self._loop.call_soon_threadsafe(event.set)


@asynccontextmanager
async def running_service(settings: Settings, local: bool) -> AsyncIterator[Service]:
    home = Home(settings)
    service, stop = Service(home, local), threading.Event()
    keep_reserve(settings.home)
    chores = [
        repeat("sweep", Sweeper(home, service.broker).sweep, settings.sweep_seconds, stop),
        repeat("polling", service.look_for_ended, POLL_SECONDS, stop),
    ]
    if not local:
        chores += [
            repeat("warming", Warmer(home).catch_up, PAUSE_SECONDS, stop),
            repeat("erasing", partial(erase_deleted, home), ERASING_SECONDS, stop),
            repeat("forgetting", after_each_deletion(home, forget_datasets), PAUSE_SECONDS, stop),
        ]
    try:
        yield service
    finally:
        stop.set()
        service.broker.close()
        for chore in chores:
            chore.join(2)
        service.revisions.close()
        home.close()


def service_of(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


async def _home(request: Request) -> Home:
    return service_of(request).home


TheHome = Annotated[Home, Depends(_home)]
