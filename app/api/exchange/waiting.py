"""Starting a job for a request, and waiting for it as long as the caller prefers."""

import asyncio
import hashlib
import json
import re
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import orjson
from fastapi import Request, Response
from fastapi.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect
from structlog.contextvars import bind_contextvars

from app.api.middleware.access import caller_of
from app.api.middleware.shares import give_up_place
from app.api.problems import Refusal
from app.api.service import POLL_SECONDS, Service, service_of
from model.core.errors import InvalidInput
from workers.errors import Conflict, NotFound
from workers.jobs.records import Job, get_job
from workers.jobs.submit import Order, Replay, replayed_job, submit
from workers.requests.answers import get_answer
from workers.settings import MEGABYTE
from workers.store.home import Home

DEFAULT_WAIT = 10
MAX_WAIT = 300
ABSENT_WAIT = 2
"""Seconds given by default to workers that show no sign of life, in case they are starting."""
MAX_CANONICAL_BYTES = MEGABYTE
"""A longer body is too costly to parse whole, so its repeat must be the same bytes."""


def json_response(content: bytes, status: int = 200, **headers: str) -> Response:
    return Response(content, status, headers, "application/json")


def preferred_wait(request: Request) -> float | None:
    prefer = ",".join(request.headers.getlist("prefer")).lower()
    if seconds := re.search(r'\bwait\s*=\s*"?([0-9]+(?:\.[0-9]+)?)', prefer):
        return min(float(seconds[1]), MAX_WAIT)
    return 0 if "respond-async" in prefer else None


async def start_job(request: Request, order: Callable[[], Order]) -> str:
    """Check and submit an order, unless the request's `Idempotency-Key` names an earlier job."""
    service, replay = service_of(request), await _replay(request)

    def start() -> str:
        earlier = replay and replayed_job(service.home, replay)
        return earlier or submit_order(request, order(), replay)

    job_id = await run_in_threadpool(start)
    bind_contextvars(job_id=job_id)
    return job_id


def submit_order(request: Request, order: Order, replay: Replay | None = None) -> str:
    service = service_of(request)
    return submit(service.home, service.broker, order, caller_of(request).key, replay)


async def wait_for(
    request: Request, job_id: str, seconds: float | None
) -> tuple[Job, bytes | None]:
    """The job when it ends or time is up, and its result as JSON if it has one."""
    service, began = service_of(request), time.monotonic()
    give_up_place(request.scope)

    def patience() -> float:
        waited = time.monotonic() - began
        if service.draining or (seconds is None and _stalled(service, job, waited)):
            return 0
        return (DEFAULT_WAIT if seconds is None else seconds) - waited

    with service.watch(job_id) as woken:
        job, result = await run_in_threadpool(_read, service.home, job_id)
        while not job.done and patience() > 0:
            while not woken.is_set() and (left := patience()) > 0:
                if await request.is_disconnected():
                    raise ClientDisconnect
                with suppress(TimeoutError):
                    async with asyncio.timeout(min(left, POLL_SECONDS)):
                        await woken.wait()
            woken.clear()
            job, result = await run_in_threadpool(_read, service.home, job_id)
    return job, result


async def outcome(request: Request, job_id: str) -> Response:
    """200 and the job's result, its failure, or 202 and the job if it is still to end."""
    bind_contextvars(job_id=job_id)
    job, result = await wait_for(request, job_id, preferred_wait(request))
    if job.error:
        raise Refusal(job.error)
    if job.status == "cancelled":
        raise Conflict(f"Job {job.id} was cancelled. Submit the request again.")
    if job.done and result is None:
        raise NotFound(f"The answer of job {job.id} was pruned. Ask with a new Idempotency-Key.")
    return accepted(job, None) if result is None else json_response(result)


async def queued(request: Request, order: Callable[[], Order]) -> Response:
    job_id = await start_job(request, order)
    return accepted(*await wait_for(request, job_id, preferred_wait(request) or 0))


def accepted(job: Job, result: bytes | None) -> Response:
    headers = {"Location": f"/v1/jobs/{job.id}", "Retry-After": "1"}
    return json_response(job_json(job, result), 202, **headers)


def job_json(job: Job, result: bytes | None) -> bytes:
    fields: dict[str, Any] = job.model_dump(mode="json", exclude={"result"})
    return orjson.dumps(fields | {"result": result and orjson.Fragment(result)})


def _read(home: Home, job_id: str) -> tuple[Job, bytes | None]:
    job = get_job(home, job_id)
    if job.result is None:
        return job, None
    if job.kind == "scenario":
        with suppress(NotFound):
            return job, get_answer(home, job.result["id"])
        return job, None
    return job, orjson.dumps(job.result)


def _stalled(service: Service, job: Job, waited: float) -> bool:
    if not service.home.settings.redis_url or job.status != "queued":
        return False
    return not service.broker.reachable or (waited > ABSENT_WAIT and service.unmanned)


async def _replay(request: Request) -> Replay | None:
    key = request.headers.get("idempotency-key")
    if key is None or request.method != "POST":
        return None
    if not 0 < len(key) <= 255:
        raise InvalidInput("`Idempotency-Key` must have 1 to 255 characters.", "Idempotency-Key")
    fingerprint = await run_in_threadpool(_fingerprint, request.url.path, await request.body())
    return Replay(_hash(f"{caller_of(request).key}:{key}"), fingerprint)


def _fingerprint(path: str, body: bytes) -> str:
    same = (
        json.loads(body) if len(body) <= MAX_CANONICAL_BYTES else hashlib.sha256(body).hexdigest()
    )
    return _hash(json.dumps([path, same], sort_keys=True))


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
