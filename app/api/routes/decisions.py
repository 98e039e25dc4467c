"""Which option is best, which policy did it, and what to do."""

from typing import Annotated

from fastapi import APIRouter, Request, Response

from app.api.exchange import openapi
from app.api.exchange.waiting import outcome, start_job
from app.api.service import TheHome
from model.decisions.answer import Attribution, Comparison, Recommendation
from model.decisions.request import AttributionRequest, ComparisonRequest, RecommendationRequest
from workers.requests.decisions import order_decision

router = APIRouter(prefix="/v1", tags=["Decisions"], responses=openapi.ACCEPTED)

COMPARISONS = openapi.examples(
    masks_or_schools={
        "model": "demo",
        "options": [
            {"name": name, "edits": [{"op": "add", "policy": policy, "start": "2021-09-01"}]}
            for name, policy in (("Masks", "masks"), ("Close schools", "schools_closed"))
        ],
        "end": "2021-09-27",
    }
)
ATTRIBUTIONS = openapi.examples(
    three_policies_in_spring={
        "model": "demo",
        "policies": ["masks", "schools_closed", "events_cancelled"],
        "start": "2021-04-15",
        "end": "2021-05-31",
    }
)
RECOMMENDATIONS = openapi.examples(
    four_weeks_on_a_budget={
        "model": "demo",
        "outcome": "cases",
        "candidates": [
            {"policy": "masks", "cost_per_day": 1},
            {"policy": "schools_closed", "cost_per_day": 5, "shortest_days": 14},
        ],
        "budget": 500,
        "end": "2021-09-27",
    }
)


@router.post("/comparisons", response_model=Comparison, openapi_extra=openapi.STARTS_A_JOB)
async def compare(
    request: Request, home: TheHome, question: Annotated[ComparisonRequest, COMPARISONS]
) -> Response:
    """Each option's effect, their paired differences, and the chance that each is best."""
    return await outcome(request, await start_job(request, lambda: order_decision(home, question)))


@router.post("/attributions", response_model=Attribution, openapi_extra=openapi.STARTS_A_JOB)
async def attribute(
    request: Request, home: TheHome, question: Annotated[AttributionRequest, ATTRIBUTIONS]
) -> Response:
    """Each policy's main effect, their interactions, and Shapley shares."""
    return await outcome(request, await start_job(request, lambda: order_decision(home, question)))


@router.post("/recommendations", response_model=Recommendation, openapi_extra=openapi.STARTS_A_JOB)
async def recommend(
    request: Request, home: TheHome, question: Annotated[RecommendationRequest, RECOMMENDATIONS]
) -> Response:
    """Ranked plans, each a scenario that can be submitted as it is."""
    return await outcome(request, await start_job(request, lambda: order_decision(home, question)))
