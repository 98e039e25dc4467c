"""Health, metrics, and who the caller is."""

from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_LATEST

from app.api.middleware.access import Caller, caller_of
from app.api.middleware.telemetry import exposition
from app.api.problems import refusal
from app.api.service import TheHome, service_of
from workers.jobs.presence import LiveWorker, live_workers
from workers.store.room import require_room

router = APIRouter(tags=["Status"])


@router.get("/healthz")
async def alive() -> dict[str, str]:
    return {"status": "alive"}


@router.get("/readyz")
async def ready(request: Request) -> dict[str, str]:
    """200 when the catalog and the broker answer and the disk has room, even without a worker."""
    service = service_of(request)
    await service.revisions.read()
    if service.draining:
        raise refusal("unavailable", "The server is shutting down.")
    if not service.broker.reachable:
        raise refusal("unavailable", "Redis is not answering. Jobs are kept until it does.")
    try:
        await run_in_threadpool(require_room, service.home.files)
    except OSError as error:
        raise refusal("unavailable", f"The home cannot be written to: {error.strerror}.") from error
    return {"status": "ready"}


@router.get("/metrics", response_class=PlainTextResponse)
def metrics(home: TheHome) -> Response:
    """For Prometheus."""
    return Response(exposition(home), media_type=CONTENT_TYPE_LATEST)


@router.get("/v1/me")
async def who_am_i(request: Request) -> Caller:
    return caller_of(request)


@router.get("/v1/workers")
def list_workers(home: TheHome) -> list[LiveWorker]:
    """The workers that are alive, with the device that each computes on."""
    return live_workers(home)
