"""Each key's share of an API process, whose threads all take turns on one interpreter."""

import asyncio
from collections import defaultdict

from starlette.types import ASGIApp, Message, Receive, Scope, Send

AT_ONCE = 3
"""Requests of one key that are worked on at once. More would slow others, and end no sooner."""


class Shares:
    """A key's further requests wait for a place. Waiting for a job or the network takes none."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app
        self._places: dict[str, asyncio.Semaphore] = defaultdict(lambda: asyncio.Semaphore(AT_ONCE))

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        caller = scope.get("caller")
        if not (caller and caller.key):
            await self.app(scope, receive, send)
            return

        places = self._places[caller.key]

        async def take_place() -> None:
            await places.acquire()
            scope["places"] = places

        async def receive_freely() -> Message:
            held = give_up_place(scope)
            message = await receive()
            if held:
                await take_place()
            return message

        async def send_freely(message: Message) -> None:
            give_up_place(scope)
            await send(message)

        await take_place()
        try:
            await self.app(scope, receive_freely, send_freely)
        finally:
            give_up_place(scope)


def give_up_place(scope: Scope) -> bool:
    """Returns whether the request held one."""
    if places := scope.pop("places", None):
        places.release()
    return places is not None
