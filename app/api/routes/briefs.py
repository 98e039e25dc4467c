"""The calls that return a brief."""

from typing import Annotated

from fastapi import APIRouter, Query
from fastapi.responses import HTMLResponse

from app.api.service import TheHome
from app.brief.page import render, render_comparison
from model.core.card import Card
from model.core.matching import match
from model.decisions.answer import Comparison
from model.scenarios.answer import Answer
from workers.errors import NotFound
from workers.jobs.records import get_job
from workers.requests.answers import get_answer
from workers.store.models import get_model

router = APIRouter(prefix="/v1")

Lead = Annotated[str | None, Query(description="To lead with. Default: the first.")]
PerPeople = Annotated[bool, Query(description="Give the figures per 100,000 people.")]


@router.get("/scenarios/{id}/brief", response_class=HTMLResponse, tags=["Scenarios"])
def read_brief(
    home: TheHome, id: str, outcome: Lead = None, per_100k: PerPeople = False
) -> HTMLResponse:
    """The answer as one printable page, which needs no other file."""
    answer = Answer.model_validate_json(get_answer(home, id))
    card = get_model(home, answer.model)
    return HTMLResponse(render(answer, card, _lead(outcome, card), per_100k))


@router.get("/comparisons/{id}/brief", response_class=HTMLResponse, tags=["Decisions"])
def read_comparison_brief(
    home: TheHome, id: str, outcome: Lead = None, per_100k: PerPeople = False
) -> HTMLResponse:
    """A comparison's options side by side, as one printable page."""
    job = get_job(home, id)
    if job.kind != "comparison" or job.result is None:
        raise NotFound(f"Job {id!r} is not a comparison that has succeeded.", "id", id)
    comparison = Comparison.model_validate(job.result)
    card = get_model(home, comparison.model)
    return HTMLResponse(render_comparison(comparison, card, _lead(outcome, card), per_100k))


def _lead(outcome: str | None, card: Card) -> str:
    return match("outcome", outcome, card.outcomes, "outcome") if outcome else card.outcomes[0]
