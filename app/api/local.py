"""The HTTP API on a local home, inside this process. It is safe beside a server on that home."""

from collections.abc import Iterator
from contextlib import contextmanager

import httpx
from anyio.from_thread import BlockingPortal, start_blocking_portal
from fastapi import FastAPI

from app.api.main import create_app
from workers.logs import configure_logs
from workers.settings import Settings


@contextmanager
def local_client(settings: Settings) -> Iterator[httpx.Client]:
    """On leaving, workers that were started stop, and hand their jobs back to the queue."""
    configure_logs(settings.log_level)
    app = create_app(settings, local=True)
    with (
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(app.router.lifespan_context(app)),
        httpx.Client(transport=_InProcess(app, portal), base_url="http://localhost") as client,
    ):
        yield client


class _InProcess(httpx.BaseTransport):
    def __init__(self, app: FastAPI, portal: BlockingPortal) -> None:
        self._transport = httpx.ASGITransport(app, raise_app_exceptions=False)
        self._portal = portal

    def handle_request(self, request: httpx.Request) -> httpx.Response:
        return self._portal.call(self._call, request)

    async def _call(self, request: httpx.Request) -> httpx.Response:
        reply = await self._transport.handle_async_request(request)
        return httpx.Response(reply.status_code, headers=reply.headers, content=await reply.aread())
