"""What one API process holds: the home, the broker, and what it remembers between requests."""

import asyncio
import threading
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from typing import Annotated

from cachetools import LRUCache
from fastapi import Depends, Request
from fastapi.concurrency import run_in_threadpool

from model.learning.card import Card
from workers.brokers.broker import Broker
from workers.brokers.embedded import EmbeddedBroker
from workers.brokers.redis import RedisBroker
from workers.catalog.revision import RevisionReader
from workers.home import Home
from workers.jobs.sweeper import keep_sweeping
from workers.keys import read_keyring
from workers.pins import Pin, pin_versions
from workers.settings import MEGABYTE, Settings
from workers.trajectories import TrajectoryStore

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
        self._home = home
        self._pins: dict[tuple[str, str | None], tuple[Pin, Card]] = {}

    def pin(self, model: str, dataset: str | None) -> tuple[Pin, Card]:
        if (model, dataset) not in self._pins:
            self._pins[model, dataset] = pin_versions(self._home, model, dataset)
        return self._pins[model, dataset]

    def remember(self, request: bytes, answer: bytes) -> None:
        if len(request) + len(answer) <= self.replies.maxsize:
            self.replies[request] = request, answer


class Service:
    def __init__(self, home: Home, local: bool) -> None:
        settings = home.settings
        self.home = home
        self.local = local
        self.draining = False
        """Set on shutdown, so that callers who wait for a job get their 202 at once."""
        self.trajectories = TrajectoryStore(home)
        self.revisions = RevisionReader(home.catalog)
        self._loop = asyncio.get_running_loop()
        self._watchers: dict[str, list[asyncio.Event]] = {}
        self._snapshot = Snapshot(home, -1)
        self._refreshing = asyncio.Lock()
        self.broker: Broker = (
            RedisBroker(settings.redis_url, self._wake)
            if settings.redis_url
            else EmbeddedBroker(settings, self._wake, serving=not local)
        )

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

    def _wake(self, job_id: str) -> None:
        for event in list(self._watchers.get(job_id, ())):
            self._loop.call_soon_threadsafe(event.set)


@asynccontextmanager
async def running_service(settings: Settings, local: bool) -> AsyncIterator[Service]:
    home = Home(settings)
    service, stop = Service(home, local), threading.Event()
    sweeper = threading.Thread(target=keep_sweeping, args=[home, service.broker, stop], daemon=True)
    sweeper.start()
    try:
        yield service
    finally:
        stop.set()
        service.broker.close()
        sweeper.join(2)
        service.revisions.close()
        home.close()


def service_of(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


async def _home(request: Request) -> Home:
    return service_of(request).home


TheHome = Annotated[Home, Depends(_home)]
