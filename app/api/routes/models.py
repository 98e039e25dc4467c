"""Training, evaluating, promoting and moving models."""

import tempfile
from typing import Annotated

from fastapi import APIRouter, Path, Request, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import Field

from app.api.exchange import openapi
from app.api.exchange.downloads import file_response
from app.api.exchange.forms import ModelFile, documented, read_form
from app.api.exchange.waiting import queued
from app.api.middleware.access import OPERATORS
from app.api.service import TheHome
from model.core.strict import Strict
from workers.catalog.versions import Name
from workers.jobs.records import Job
from workers.requests.trainings import (
    EvaluationRequest,
    TrainingRequest,
    order_evaluation,
    order_training,
)
from workers.store import archive, models
from workers.store.models import ModelVersion

router = APIRouter(prefix="/v1", tags=["Models"])

Ref = Annotated[str, Path(description="`name` for the champion, or `name@N`.", examples=["demo"])]
TRAININGS = openapi.examples(
    a_quick_trial={"dataset": "demo", "name": "trial", "effort": "quick", "until": "2021-06-30"}
)
EVALUATIONS = openapi.examples(
    a_quick_trial={"dataset": "demo", "effort": "quick", "origins": 1, "shuffles": 3}
)


class Promotion(Strict):
    version: int = Field(ge=1, lt=10**9, strict=True)


@router.post(
    "/trainings",
    status_code=202,
    response_model=Job,
    dependencies=OPERATORS,
    openapi_extra=openapi.STARTS_A_JOB,
)
async def train(
    request: Request, home: TheHome, training: Annotated[TrainingRequest, TRAININGS]
) -> Response:
    """A job whose `result` has the new `model`, whether it became `champion`, and the `reason`."""
    return await queued(request, lambda: order_training(home, training))


@router.post(
    "/evaluations",
    status_code=202,
    response_model=Job,
    dependencies=OPERATORS,
    openapi_extra=openapi.STARTS_A_JOB,
)
async def evaluate(
    request: Request, home: TheHome, evaluation: Annotated[EvaluationRequest, EVALUATIONS]
) -> Response:
    """A job whose `result` has `backtests` and `placebos`, shaped as on a model's card."""
    return await queued(request, lambda: order_evaluation(home, evaluation))


@router.get("/models")
def list_models(home: TheHome, name: Name | None = None) -> list[ModelVersion]:
    """The card of every version."""
    return models.list_models(home, name)


@router.get("/models/{ref}")
def read_model(home: TheHome, ref: Ref) -> ModelVersion:
    return models.get_model(home, ref)


@router.put("/models/{name}/champion", dependencies=OPERATORS)
def promote(
    home: TheHome,
    name: Annotated[Name, Path(examples=["demo"])],
    promotion: Annotated[Promotion, openapi.examples(the_first_version={"version": 1})],
) -> ModelVersion:
    """Promote or roll back. It holds from the next request on, on every server."""
    return models.promote(home, name, promotion.version)


@router.get(
    "/models/{ref}/export",
    response_class=Response,
    responses={200: {"content": {"application/zip": {}}}},
    dependencies=OPERATORS,
)
def export_model(home: TheHome, ref: Ref) -> Response:
    """One file, with the dataset version that the model was trained on."""
    file = tempfile.TemporaryFile()  # noqa: SIM115
    exact = archive.export_model(home, ref, file)
    return file_response(file, f"{exact.replace('@', '-v')}.zip", "application/zip")


@router.post(
    "/models", status_code=201, dependencies=OPERATORS, openapi_extra=documented(ModelFile)
)
async def import_model(request: Request, home: TheHome) -> ModelVersion:
    """Store an exported model as the next version of its name."""
    async with read_form(request, ModelFile) as form:
        return await run_in_threadpool(archive.import_model, home, form.file.file, form.name)
