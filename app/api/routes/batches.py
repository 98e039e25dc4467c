"""Many scenarios at once."""

import tempfile
from collections.abc import Callable, Coroutine, Iterator
from typing import Annotated, Any

import polars as pl
from fastapi import APIRouter, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import StreamingResponse
from fastapi.routing import APIRoute
from polars.io.plugins import register_io_source

from app.api.exchange import openapi
from app.api.exchange.downloads import TABLE, attachment, file_response, table_response
from app.api.exchange.waiting import queued
from app.api.middleware.access import caller_of
from app.api.problems import Refusal
from app.api.service import TheHome
from model.core.errors import InvalidInput
from model.reports.export import MEDIA_TYPES, Format, spreadsheet_safe
from model.scenarios.limits import MAX_BATCH
from workers.errors import Failure
from workers.jobs.records import Job
from workers.requests.batches.orders import BatchRequest, order_batch
from workers.requests.batches.reading import read_batch
from workers.requests.batches.results import get_batch, pages


class _BatchRequest(Request):
    async def json(self) -> Any:
        try:
            return await run_in_threadpool(read_batch, await self.body())
        except InvalidInput as error:
            # FastAPI would replace any other error by a 400 that names no cause.
            raise Refusal(Failure.of(error)) from error


class _BatchRoute(APIRoute):
    """The body may be large, so it is read off the event loop, and no further than is needed."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def handle_batch(request: Request) -> Response:
            return await handle(_BatchRequest(request.scope, request.receive))

        return handle_batch


router = APIRouter(prefix="/v1/batches", tags=["Batches"], route_class=_BatchRoute)

EXAMPLES = openapi.examples(
    a_timing_sweep={
        "base": {
            "model": "demo",
            "edits": [{"op": "shift", "policy": "masks", "days": 0, "start": "2021-04-01"}],
            "start": "2021-03-15",
            "end": "2021-06-30",
        },
        "sweep": {"days": {"start": -14, "end": 14, "step": 7}},
    },
    a_list={
        "scenarios": [
            {"model": "demo", "edits": [{"op": "remove", "policy": policy, "start": "2021-05-01"}]}
            for policy in ("masks", "schools_closed")
        ]
    },
)


@router.post("", status_code=202, response_model=Job, openapi_extra=openapi.STARTS_A_JOB)
async def submit_batch(
    request: Request, home: TheHome, batch: Annotated[BatchRequest, EXAMPLES]
) -> Response:
    """A job, whose id is the batch's."""
    return await queued(request, lambda: order_batch(home, batch, caller_of(request).key))


@router.get("/{id}/results", response_class=Response, responses=TABLE)
def read_results(
    home: TheHome,
    id: str,
    format: Format = "csv",
    offset: Annotated[int, Query(ge=0, le=MAX_BATCH, description="The first `index`.")] = 0,
    limit: Annotated[int, Query(ge=1, le=MAX_BATCH, description="Scenarios.")] = MAX_BATCH,
) -> Response:
    """A row per finished scenario and outcome, or one with its `error`.

    `Whatif-Batch-Status` and `Whatif-Batch-Done` say how complete the rows are, and `Link` gives
    the next page.
    """
    batch = get_batch(home, id)
    stop, stem = min(offset + limit, batch.total), f"batch-{batch.id}"
    frames = pages(home, batch, offset, stop)
    response: Response
    if format == "csv":
        response = StreamingResponse(
            _csv(frames), 200, attachment(f"{stem}.csv"), MEDIA_TYPES[format]
        )
    elif format == "parquet":
        file = tempfile.TemporaryFile()  # noqa: SIM115
        register_io_source(lambda *_: frames, schema=batch.schema).sink_parquet(file)
        response = file_response(file, f"{stem}.parquet", MEDIA_TYPES[format])
    else:
        response = table_response(pl.concat(frames), format, stem)
    response.headers["Whatif-Batch-Status"] = batch.status
    response.headers["Whatif-Batch-Done"] = f"{batch.done}/{batch.total}"
    if stop < batch.total:
        query = f"format={format}&offset={stop}&limit={limit}"
        response.headers["Link"] = f'</v1/batches/{batch.id}/results?{query}>; rel="next"'
    return response


def _csv(frames: Iterator[pl.DataFrame]) -> Iterator[str]:
    for page, frame in enumerate(frames):
        yield spreadsheet_safe(frame).write_csv(include_header=page == 0)
