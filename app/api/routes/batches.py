"""Many scenarios at once."""

import tempfile
from collections.abc import Iterator
from typing import Annotated

import polars as pl
from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import StreamingResponse
from polars.io.plugins import register_io_source

from app.api.exchange import openapi
from app.api.exchange.downloads import TABLE, attachment, file_response, table_response
from app.api.exchange.waiting import queued
from app.api.service import TheHome
from model.reports.export import MEDIA_TYPES, Format, spreadsheet_safe
from model.scenarios.limits import MAX_BATCH
from workers.jobs.records import Job
from workers.requests.batches.orders import BatchRequest, order_batch
from workers.requests.batches.results import get_batch, pages

router = APIRouter(prefix="/v1/batches", tags=["Batches"])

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
    return await queued(request, lambda: order_batch(home, batch))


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
