"""Following and cancelling jobs."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from app.api.exchange import openapi
from app.api.exchange.waiting import job_json, json_response, preferred_wait, wait_for
from app.api.middleware.access import caller_of
from app.api.problems import refusal
from app.api.service import TheHome, service_of
from workers.jobs import records
from workers.jobs.records import Job, Kind, Status

router = APIRouter(prefix="/v1/jobs", tags=["Jobs"])


@router.get("")
def list_jobs(
    home: TheHome,
    kind: Annotated[list[Kind], Query(default_factory=list)],
    status: Annotated[list[Status], Query(default_factory=list)],
    offset: Annotated[int, Query(ge=0, le=10**9)] = 0,
    limit: Annotated[int, Query(ge=1, le=1000)] = 50,
) -> list[Job]:
    """Newest first. Repeat `kind` or `status` to allow several."""
    return records.list_jobs(home, kind, status, offset, limit)


@router.get("/{id}", response_model=Job, openapi_extra=openapi.WAITS)
async def read_job(request: Request, id: str) -> Response:
    """With `Prefer: wait=N`, the reply comes as soon as the job ends, or after N seconds."""
    seconds = preferred_wait(request) or 0
    return json_response(job_json(*await wait_for(service_of(request), id, seconds)))


@router.delete("/{id}")
def cancel_job(request: Request, home: TheHome, id: str) -> Job:
    """A batch keeps the results that it has. Analysts may cancel only their own jobs."""
    caller = caller_of(request)
    if caller.role != "operator" and records.get_job(home, id).owner != caller.key:
        raise refusal("forbidden", "Another key submitted this job. An operator can cancel it.")
    return records.cancel_job(home, id)
