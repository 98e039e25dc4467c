"""Asking, and reading answers back."""

from dataclasses import replace
from io import BytesIO
from typing import Annotated

import polars as pl
from fastapi import APIRouter, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.routing import APIRoute

from app.api.exchange import openapi
from app.api.exchange.downloads import TABLE, table_response
from app.api.exchange.numbers import download
from app.api.exchange.remembering import RememberingRoute
from app.api.exchange.waiting import json_response, outcome, start_job, submit_order
from app.api.middleware.telemetry import cache_hits, cache_misses
from app.api.service import Snapshot, TheHome, service_of
from model.reports.export import Format, table
from model.reports.preview import preview
from model.reports.tables import hubverse
from model.scenarios.answer import Answer, Preview
from model.scenarios.request import Scenario
from model.scenarios.trajectories import Trajectories
from workers.requests.answers import (
    Inquiry,
    get_answer,
    inquiry_behind,
    stored_answer,
)

router = APIRouter(prefix="/v1/scenarios", tags=["Scenarios"], route_class=RememberingRoute)

EXAMPLES = openapi.examples(
    lift_a_policy={
        "model": "demo",
        "edits": [{"op": "remove", "policy": "masks", "start": "2021-05-01"}],
        "end": "2021-06-11",
    },
    act_sooner={
        "model": "demo",
        "edits": [{"op": "shift", "policy": "schools_closed", "days": -14, "start": "2021-04-01"}],
    },
    swap_two_policies={
        "model": "demo",
        "edits": [
            {"op": "reorder", "policies": ["masks", "schools_closed"], "start": "2021-04-01"}
        ],
    },
    look_ahead={
        "model": "demo",
        "edits": [{"op": "add", "policy": "masks", "regions": ["R09"], "start": "2021-09-01"}],
    },
)


@router.post(
    "", response_model=Answer, responses=openapi.ACCEPTED, openapi_extra=openapi.STARTS_A_JOB
)
async def ask(request: Request, scenario: Annotated[Scenario, EXAMPLES]) -> Response:
    """The answer or, if it takes over 10 seconds, a job whose `result` is the answer."""
    home = service_of(request).home
    snapshot: Snapshot = request.scope["snapshot"]

    def inquire() -> Inquiry:
        return Inquiry.of(home, *snapshot.pin(scenario.model, scenario.dataset), scenario)

    def find_or_submit() -> bytes | str:
        inquiry = inquire()
        if stored := stored_answer(home, inquiry.answer_id):
            return stored
        # The job of an identical request may end just now, and then none is begun.
        return submit_order(
            request, replace(inquiry.order("scenario"), cached_as=inquiry.answer_id)
        )

    if "idempotency-key" in request.headers:
        # Only a job can tie a key to its first reply.
        return await outcome(request, await start_job(request, lambda: inquire().order("scenario")))
    found = await run_in_threadpool(find_or_submit)
    if isinstance(found, bytes):
        cache_hits.inc()
        return json_response(found)
    cache_misses.inc()
    return await outcome(request, found)


def preview_scenario(request: Request, scenario: Annotated[Scenario, EXAMPLES]) -> Response:
    """Its words, window, cautions and calendar, at once and without asking the model."""
    home = service_of(request).home
    snapshot: Snapshot = request.scope["snapshot"]
    inquiry = Inquiry.of(home, *snapshot.pin(scenario.model, scenario.dataset), scenario)
    return json_response(preview(inquiry.resolved))


# Replies are remembered by the request's body alone, which a preview shares with its answer.
router.add_api_route(
    "/preview",
    preview_scenario,
    methods=["POST"],
    response_model=Preview,
    route_class_override=APIRoute,
)


@router.get("/{id}", response_model=Answer)
def read_answer(home: TheHome, id: str) -> Response:
    """The same answer, until an operator prunes it. Its `request` is the pinned scenario."""
    return json_response(get_answer(home, id))


@router.get(
    "/{id}/table",
    response_class=Response,
    responses=TABLE | openapi.ACCEPTED,
    openapi_extra=openapi.WAITS,
)
async def read_table(
    request: Request,
    home: TheHome,
    id: str,
    region: Annotated[list[str], Query(default_factory=list, description="Default: all.")],
    format: Format = "csv",
) -> Response:
    """A row per region, date and outcome. Repeat `region` to choose several."""
    inquiry, key = await run_in_threadpool(inquiry_behind, home, id)

    def reply(content: bytes) -> Response:
        frame = table(inquiry.resolved, Trajectories.from_bytes(content), region or None, id)
        answer = Answer.model_validate_json(get_answer(home, id)) if format == "xlsx" else None
        return table_response(frame, format, f"scenario-{id}", answer)

    return await download(request, inquiry, id, key, "scenario", reply)


@router.get(
    "/{id}/hubverse",
    response_class=Response,
    responses=TABLE | openapi.ACCEPTED,
    openapi_extra=openapi.WAITS,
)
async def read_hubverse(
    request: Request, home: TheHome, id: str, format: Format = "csv"
) -> Response:
    """Weekly quantiles as hubverse model output. After a 202, wait for the job and ask again."""
    inquiry, key = await run_in_threadpool(inquiry_behind, home, id)
    hubverse.check(inquiry.resolved)

    def reply(content: bytes) -> Response:
        return table_response(pl.read_parquet(BytesIO(content)), format, f"hubverse-{id}")

    return await download(request, inquiry, id, key, "hubverse", reply)
