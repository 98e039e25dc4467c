"""A trained model as a folder: its tensors with their spec, and its card."""

import json
from pathlib import Path

import torch

from model.compute.run import weights_of
from model.core.card import Card
from model.core.errors import CorruptFile
from model.core.spec import Spec
from model.core.trained import Trained
from model.methods.method import Method
from model.methods.registry import build
from model.training.migration import migrated_spec, migrated_tensors
from model.training.weights import DAMAGED, FORMAT, WEIGHTS, checksum, read_weights

CARD = "card.json"


def save(trained: Trained[Method], folder: Path) -> None:
    method = trained.forecaster
    folder.mkdir(parents=True, exist_ok=True)
    spec = method.spec.model_copy(update={"changes": method.baseline.settings()})
    arrays = {name: tensor.cpu().numpy() for name, tensor in method.state_dict().items()}
    weights = weights_of(
        method, format=FORMAT, spec=spec.model_dump_json(), checksum=checksum(arrays)
    )
    (folder / WEIGHTS).write_bytes(weights)
    (folder / CARD).write_text(trained.card.model_dump_json(), "utf-8")


def load(folder: Path) -> Trained[Method]:
    """On the GPU when there is one, wherever it was trained."""
    about, arrays = read_weights(folder)
    tensors = {name: torch.from_numpy(array) for name, array in arrays.items()}
    try:
        spec, format = json.loads(about["spec"]), int(about["format"])
        is_old = format < int(FORMAT)
        method = build(Spec.model_validate(migrated_spec(spec, format) if is_old else spec))
        card = Card.model_validate_json((folder / CARD).read_bytes())
        if is_old:
            tensors = migrated_tensors(tensors, method.state_dict())
        if tensors.keys() != method.state_dict().keys():
            raise CorruptFile(DAMAGED)
    except (FileNotFoundError, KeyError, ValueError) as error:
        raise CorruptFile(DAMAGED) from error
    method.load_state_dict(tensors)
    return Trained(method, card)
