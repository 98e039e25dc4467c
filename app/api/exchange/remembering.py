"""Repeated scenarios, answered from memory before their body is even parsed."""

from collections.abc import Callable, Coroutine
from typing import Any

from fastapi import Request, Response
from fastapi.routing import APIRoute

from app.api.exchange.waiting import json_response
from app.api.middleware.telemetry import cache_hits
from app.api.service import Snapshot


class RememberingRoute(APIRoute):
    """A POST gets the 200 that the same bytes got before, while the revision stays the same."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def recall_or_handle(request: Request) -> Response:
            if request.method != "POST" or "idempotency-key" in request.headers:
                return await handle(request)
            snapshot: Snapshot = request.scope["snapshot"]
            body = await request.body()
            if reply := snapshot.replies.get(body):
                cache_hits.inc()
                return json_response(reply[1])
            response = await handle(request)
            if response.status_code == 200:
                snapshot.remember(body, bytes(response.body))
            return response

        return recall_or_handle
