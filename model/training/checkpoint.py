"""A trained model as a folder: its tensors with their spec, and its card."""

from dataclasses import asdict
from pathlib import Path

import torch

from model.compute.run import weights_of
from model.core.card import Card
from model.core.errors import CorruptFile
from model.core.spec import Spec
from model.core.trained import Trained
from model.methods.base import Method
from model.methods.registry import build
from model.training.weights import DAMAGED, FORMAT, WEIGHTS, checksum, read_weights

CARD = "card.json"
_UNSAID_IN_FORMAT_1 = {"softened": False, "activation": "tanh", "own_share": 0}
"""What every CAG-ODE had before these became part of its configuration."""


def save(trained: Trained, folder: Path) -> None:
    method = trained.forecaster
    assert isinstance(method, Method)
    folder.mkdir(parents=True, exist_ok=True)
    # With its whole configuration, so that it stays the same model when defaults change.
    spec = method.spec.model_copy(update={"changes": asdict(method.members[0].config)})
    arrays = {name: tensor.cpu().numpy() for name, tensor in method.state_dict().items()}
    weights = weights_of(
        method, format=FORMAT, spec=spec.model_dump_json(), checksum=checksum(arrays)
    )
    (folder / WEIGHTS).write_bytes(weights)
    (folder / CARD).write_text(trained.card.model_dump_json(), "utf-8")


def load(folder: Path) -> Trained:
    """On the GPU when there is one, wherever it was trained."""
    about, arrays = read_weights(folder)
    tensors = {name: torch.from_numpy(array) for name, array in arrays.items()}
    try:
        spec = Spec.model_validate_json(about["spec"])
        if about["format"] == "1" and spec.method != "tcfimt":
            spec = spec.model_copy(update={"changes": spec.changes | _UNSAID_IN_FORMAT_1})
        method = build(spec)
        card = Card.model_validate_json((folder / CARD).read_bytes())
        if tensors.keys() != method.state_dict().keys():
            raise CorruptFile(DAMAGED)
    except (FileNotFoundError, KeyError, ValueError) as error:
        raise CorruptFile(DAMAGED) from error
    method.load_state_dict(tensors)
    return Trained(method, card)
