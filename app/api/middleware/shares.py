"""Each key's share of an API process, whose threads all take turns on one interpreter."""

import asyncio
from collections import defaultdict
from contextlib import ExitStack

from starlette.types import ASGIApp, Message, Receive, Scope, Send

AT_ONCE = 3
"""Requests of one key that are worked on at once. More would slow others, and end no sooner."""


class Shares:
    """A key's further requests wait for a place. One that waits for a job gives its place up."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app
        self._places: dict[str, asyncio.Semaphore] = defaultdict(lambda: asyncio.Semaphore(AT_ONCE))

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        caller = scope.get("caller")
        if not (caller and caller.key):
            await self.app(scope, receive, send)
            return

        async def send_freely(message: Message) -> None:
            give_up_place(scope)
            await send(message)

        await self._places[caller.key].acquire()
        with ExitStack() as scope["place"]:
            scope["place"].callback(self._places[caller.key].release)
            await self.app(scope, receive, send_freely)


def give_up_place(scope: Scope) -> None:
    if place := scope.get("place"):
        place.close()
