"""The call that returns a brief."""

from typing import Annotated

import polars as pl
from fastapi import APIRouter, Query
from fastapi.responses import HTMLResponse

from app.api.service import TheHome
from app.brief.page import render
from model.core.matching import match
from model.scenarios.answer import Answer
from workers.requests.answers import get_answer
from workers.store.datasets import find_dataset, load_dataset
from workers.store.models import get_model

router = APIRouter(prefix="/v1/scenarios", tags=["Scenarios"])


@router.get("/{id}/brief", response_class=HTMLResponse)
def read_brief(
    home: TheHome,
    id: str,
    outcome: Annotated[str | None, Query(description="To lead with. Default: the first.")] = None,
) -> HTMLResponse:
    """The answer as one printable page, which needs no other file."""
    answer = Answer.model_validate_json(get_answer(home, id))
    model = get_model(home, answer.model)
    row = find_dataset(home, answer.dataset or model.dataset)
    regions = load_dataset(home, row.folder).regions
    if answer.system:
        regions = regions.filter(pl.col("system") == answer.system)
    names = dict(regions.select("region", "name").drop_nulls().iter_rows())
    lead = match("outcome", outcome, model.outcomes, "outcome") if outcome else model.outcomes[0]
    return HTMLResponse(render(answer, model, names, lead))
