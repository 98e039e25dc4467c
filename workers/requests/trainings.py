"""Orders for the training workers."""

import hashlib
import json

from pydantic import Field

from model.core.card import Card
from model.core.errors import InvalidInput
from model.core.options import EvaluationOptions, TrainingOptions
from model.training.plan import check
from workers.catalog.tables import models
from workers.catalog.versions import Name, ref_of, stored_name
from workers.jobs.records import Kind
from workers.jobs.submit import Order
from workers.store.datasets import find_dataset, load_dataset
from workers.store.home import Home
from workers.store.models import find_champion


class _OnDataset(TrainingOptions):
    dataset: str = Field(description="`name` for its newest version, or `name@N`.")

    @property
    def training(self) -> TrainingOptions:
        return TrainingOptions(**self.model_dump(include=set(TrainingOptions.model_fields)))


class TrainingRequest(_OnDataset):
    name: Name | None = Field(default=None, description="The model's. Default: the dataset's.")
    warm: bool = Field(
        default=False, description="Start from the champion's weights, and default to its options."
    )


class EvaluationRequest(_OnDataset, EvaluationOptions):
    """Backtests and placebo checks of models trained with these options. None is stored."""

    @property
    def evaluation(self) -> EvaluationOptions:
        return EvaluationOptions(**self.model_dump(include=set(EvaluationOptions.model_fields)))


def order_training(home: Home, request: TrainingRequest) -> Order:
    name = request.name or find_dataset(home, request.dataset).name
    with home.catalog.connect_to_read() as db:
        name = stored_name(db, models, name)
    inherited = _options_of_champion(home, name, request) if request.warm else {}
    return _order(home, "training", request.model_copy(update=inherited | {"name": name}), name)


def order_evaluation(home: Home, request: EvaluationRequest) -> Order:
    return _order(home, "evaluation", request, None)


def _options_of_champion(home: Home, name: str, request: TrainingRequest) -> dict[str, object]:
    """A warm start continues the champion, so its options stand where none is given."""
    champion = find_champion(home, name)
    if champion is None:
        message = f"No model {name!r} to start from. Train it once without `warm`."
        raise InvalidInput(message, "warm", True)
    options = Card.model_validate_json(champion.card).options
    lasting = TrainingOptions.model_fields.keys() - {"until", "seed"} - request.model_fields_set
    return {field: getattr(options, field) for field in lasting}


def _order(home: Home, kind: Kind, request: _OnDataset, subject: str | None) -> Order:
    row = find_dataset(home, request.dataset)
    check(load_dataset(home, row.folder).panel, request.training)
    pinned = request.model_dump(mode="json") | {"dataset": ref_of(row)}
    work = {"folder": row.folder, "options": pinned}
    # A request that is sent again, as after a lost reply, joins the job that it began.
    same = hashlib.sha256(json.dumps([kind, work], sort_keys=True).encode()).hexdigest()
    return Order(kind, subject or ref_of(row), work, [row.folder], shared_as=same)
