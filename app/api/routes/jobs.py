"""Following and cancelling jobs."""

from collections.abc import Sequence
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Request, Response
from pydantic import BaseModel, Field

from app.api.exchange import openapi
from app.api.exchange.paging import Limit, Offset
from app.api.exchange.waiting import job_json, json_response, preferred_wait, wait_for
from app.api.middleware.access import caller_of
from app.api.problems import refusal
from app.api.service import TheHome
from model.core.strict import Strict
from workers.catalog.versions import NameOrVersion
from workers.jobs import records, selection
from workers.jobs.records import Job, Kind, Status
from workers.jobs.selection import Selection
from workers.store.home import Home
from workers.store.keys import keys_called, list_keys

router = APIRouter(prefix="/v1/jobs", tags=["Jobs"])


Owners = Annotated[list[str], Query(default_factory=list, description="Keys, by name or id.")]
CANCELLATIONS = openapi.examples(my_waiting_batches={"kind": ["batch"], "status": ["queued"]})


class Cancellation(Strict):
    """Without `owner` or `everyone`, only the caller's own jobs are cancelled."""

    kind: tuple[Kind, ...] = ()
    status: tuple[Literal["queued", "running"], ...] = ()
    subject: NameOrVersion | None = Field(default=None, description="A model or a dataset.")
    owner: tuple[str, ...] = Field(default=(), description="Keys, by name or id.")
    everyone: bool = Field(default=False, description="The jobs of all keys.")


class Cancelled(BaseModel):
    cancelled: int


@router.get("")
def list_jobs(
    request: Request,
    home: TheHome,
    kind: Annotated[list[Kind], Query(default_factory=list)],
    status: Annotated[list[Status], Query(default_factory=list)],
    owner: Owners,
    mine: Annotated[bool, Query(description="The caller's own key, as an `owner`.")] = False,
    subject: Annotated[NameOrVersion | None, Query(description="A model or a dataset.")] = None,
    offset: Offset = 0,
    limit: Limit = 50,
) -> list[Job]:
    """Newest first. Repeat `kind`, `status` or `owner` to allow several."""
    owners = _ids_of(home, owner) + ([caller_of(request).key] if mine else [])
    return selection.list_jobs(home, Selection(kind, status, owners, subject), offset, limit)


@router.post("/cancel")
def cancel_jobs(
    request: Request, home: TheHome, wanted: Annotated[Cancellation, CANCELLATIONS]
) -> Cancelled:
    """Cancel every unfinished job that matches. Analysts may cancel only their own."""
    caller = caller_of(request)
    owners = _ids_of(home, wanted.owner) or ([] if wanted.everyone else [caller.key])
    if caller.role != "operator" and set(owners) != {caller.key}:
        raise refusal("forbidden", "Only an operator can cancel the jobs of other keys.")
    chosen = Selection(wanted.kind, wanted.status, owners, wanted.subject)
    return Cancelled(cancelled=selection.cancel_jobs(home, chosen))


@router.get("/{id}", response_model=Job, openapi_extra=openapi.WAITS)
async def read_job(request: Request, id: str) -> Response:
    """With `Prefer: wait=N`, the reply comes as soon as the job ends, or after N seconds."""
    seconds = preferred_wait(request) or 0
    return json_response(job_json(*await wait_for(request, id, seconds)))


@router.delete("/{id}")
def cancel_job(request: Request, home: TheHome, id: str) -> Job:
    """A batch keeps the results that it has. Analysts may cancel only their own jobs."""
    caller = caller_of(request)
    if caller.role != "operator" and records.get_job(home, id).owner != caller.key:
        raise refusal("forbidden", "Another key submitted this job. An operator can cancel it.")
    return records.cancel_job(home, id)


def _ids_of(home: Home, names: Sequence[str]) -> list[str | None]:
    known = list_keys(home) if names else []
    return [key.id for name in names for key in keys_called(name, known)]
