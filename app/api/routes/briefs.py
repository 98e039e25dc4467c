"""The calls that return a brief."""

from collections.abc import Mapping
from typing import Annotated

from fastapi import APIRouter, Query
from fastapi.responses import HTMLResponse

from app.api.service import TheHome
from app.brief.page import render, render_comparison
from model.core.matching import match
from model.decisions.answer import Comparison
from model.scenarios.answer import Answer
from model.scenarios.numbers.summary import Summary
from workers.errors import NotFound
from workers.jobs.records import get_job
from workers.requests.answers import get_answer
from workers.store.models import get_model

router = APIRouter(prefix="/v1")

Lead = Annotated[
    str | None,
    Query(description="To lead with. Default: the first with a threshold, or the first."),
]
PerPeople = Annotated[bool, Query(description="Give the figures per 100,000 people.")]


@router.get("/scenarios/{id}/brief", response_class=HTMLResponse, tags=["Scenarios"])
def read_brief(
    home: TheHome, id: str, outcome: Lead = None, per_100k: PerPeople = False
) -> HTMLResponse:
    """The answer as one printable page, which needs no other file."""
    answer = Answer.model_validate_json(get_answer(home, id))
    card = get_model(home, answer.model)
    return HTMLResponse(render(answer, card, _lead(outcome, answer.summary), per_100k))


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
    lead = _lead(outcome, comparison.options[0].summary)
    return HTMLResponse(render_comparison(comparison, card, lead, per_100k))


def _lead(outcome: str | None, summaries: Mapping[str, Summary]) -> str:
    """Only the leading outcome has its figures on the page, and a threshold is what was asked."""
    if outcome:
        return match("outcome", outcome, list(summaries), "outcome")
    return min(summaries, key=lambda name: summaries[name].days_above is None)
