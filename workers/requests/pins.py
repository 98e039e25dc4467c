"""A question's names, resolved to exact versions when it arrives."""

import hashlib
from dataclasses import asdict, dataclass
from typing import Any, TypeVar

from model.core.card import Card
from model.core.errors import InvalidInput
from model.core.panel import Panel
from model.scenarios.data.kinship import is_version_of
from model.scenarios.request import Question
from workers.catalog.versions import ref_of
from workers.store.datasets import find_dataset, load_dataset
from workers.store.home import Home
from workers.store.models import find_model

Asked = TypeVar("Asked", bound=Question)


@dataclass(frozen=True)
class Pin:
    """All that a worker needs to load a model and its data, without the catalog."""

    model: str
    model_folder: str
    model_digest: str
    dataset: str
    dataset_folder: str
    dataset_digest: str

    @property
    def folders(self) -> list[str]:
        return [self.model_folder, self.dataset_folder]

    def apply(self, question: Asked) -> Asked:
        return question.model_copy(update={"model": self.model, "dataset": self.dataset})

    def panel(self, home: Home) -> Panel:
        return load_dataset(home, self.dataset_folder).panel

    def key(self, *parts: str) -> str:
        """A hash of both versions, by name and by content, and of `parts`."""
        versions = self.model, self.model_digest, self.dataset, self.dataset_digest
        return hashlib.sha256("\n".join([*versions, *parts]).encode()).hexdigest()[:32]

    def request(self, question: Question) -> dict[str, Any]:
        """A job's request."""
        return {"pin": asdict(self), "question": self.apply(question).model_dump(mode="json")}


def pin_versions(home: Home, model: str, dataset: str | None) -> tuple[Pin, Card]:
    """A model's effects and grades hold only for the data that it was fitted on."""
    pin, card = pin_as_stored(home, model, dataset)
    if dataset is None:
        return pin, card
    own, _ = pin_as_stored(home, pin.model, None)
    name = own.dataset.partition("@")[0]
    if pin.dataset.partition("@")[0] != name and not is_version_of(
        pin.panel(home), own.panel(home), card.outcomes[0]
    ):
        raise InvalidInput(
            f"Model {pin.model} was trained on {name!r}, and {dataset!r} is other data. Leave "
            f"`dataset` out, name a version of {name!r}, or train a model on {dataset!r}.",
            "dataset",
            dataset,
        )
    return pin, card


def pin_as_stored(home: Home, model: str, dataset: str | None) -> tuple[Pin, Card]:
    fit = find_model(home, model)
    data = find_dataset(home, fit.dataset if dataset is None else dataset)
    pin = Pin(ref_of(fit), fit.folder, fit.digest, ref_of(data), data.folder, data.digest)
    return pin, Card.model_validate_json(fit.card)
