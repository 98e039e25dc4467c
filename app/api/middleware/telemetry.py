"""A log line and a latency for each request, and the service's Prometheus metrics."""

import re
import secrets
import time

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, generate_latest
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from structlog.contextvars import bind_contextvars, clear_contextvars

from app.api.problems import problem_response
from workers.jobs.presence import live_workers
from workers.jobs.records import QUEUE_OF, QUEUES_OF, count_unfinished
from workers.logs import log
from workers.store.home import Home

_REQUEST_ID = re.compile(r"[\w.-]{1,64}", re.ASCII)
_METHODS = {"GET", "HEAD", "POST", "PUT", "DELETE", "OPTIONS"}
_BUCKETS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.3, 1, 3, 10, 30)

registry = CollectorRegistry()
_latency = Histogram(
    "whatif_request_seconds",
    "Time to serve a request.",
    ["method", "route", "status"],
    buckets=_BUCKETS,
    registry=registry,
)
_jobs = Gauge("whatif_queue_depth", "Unfinished jobs.", ["queue", "status"], registry=registry)
_workers = Gauge("whatif_workers", "Workers heard from lately.", ["queue"], registry=registry)
cache_hits = Counter("whatif_cache_hits", "Scenarios that had an answer.", registry=registry)
cache_misses = Counter("whatif_cache_misses", "Scenarios that needed a job.", registry=registry)


class Telemetry:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self.app(scope, receive, send)
            return
        began, status = time.perf_counter(), 0
        given = Headers(scope=scope).get("x-request-id", "")
        request_id = given if _REQUEST_ID.fullmatch(given) else secrets.token_hex(8)
        clear_contextvars()
        bind_contextvars(request_id=request_id)

        async def send_marked(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                message["headers"] = [
                    *message["headers"],
                    (b"x-request-id", request_id.encode()),
                    (b"x-content-type-options", b"nosniff"),
                ]
            await send(message)

        try:
            await self.app(scope, receive, send_marked)
        except Exception as error:
            if status:
                raise
            # Here and not in an exception handler, so that the reply has the request's id.
            await problem_response(error)(scope, receive, send_marked)
        finally:
            seconds, method = time.perf_counter() - began, scope["method"]
            route = getattr(scope.get("route"), "path", "other")
            known_method = method if method in _METHODS else "other"
            _latency.labels(known_method, route, status).observe(seconds)
            milliseconds = round(1000 * seconds, 2)
            log.info("request", method=method, path=scope["path"], status=status, ms=milliseconds)


def exposition(home: Home) -> bytes:
    counts = count_unfinished(home)
    for queue in set(QUEUE_OF.values()):
        for status in "queued", "running":
            _jobs.labels(queue, status).set(counts.get((queue, status), 0))
    for pool in QUEUES_OF:
        _workers.labels(pool).set(len(live_workers(home, pool)))
    return generate_latest(registry)
