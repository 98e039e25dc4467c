"""A trained model as a folder: its tensors with their spec, and its card."""

from collections.abc import Mapping
from dataclasses import asdict
from hashlib import sha256
from pathlib import Path

from safetensors import SafetensorError, safe_open
from torch import Tensor

from model.compute.run import weights_of
from model.core.card import Card
from model.core.errors import CorruptFile
from model.core.spec import Spec
from model.core.trained import Trained
from model.methods.base import Method
from model.methods.registry import build

FORMAT = "2"
WEIGHTS, CARD = "weights.safetensors", "card.json"
_UNSAID_IN_FORMAT_1 = {"softened": False, "activation": "tanh", "own_share": 0}
"""What every CAG-ODE had before these became part of its configuration."""


def _checksum(tensors: Mapping[str, Tensor]) -> str:
    digest = sha256()
    for name in sorted(tensors):
        digest.update(name.encode() + tensors[name].cpu().numpy().tobytes())
    return digest.hexdigest()


def save(trained: Trained, folder: Path) -> None:
    method = trained.forecaster
    assert isinstance(method, Method)
    folder.mkdir(parents=True, exist_ok=True)
    # With its whole configuration, so that it stays the same model when defaults change.
    spec = method.spec.model_copy(update={"changes": asdict(method.members[0].config)})
    weights = weights_of(
        method, format=FORMAT, spec=spec.model_dump_json(), checksum=_checksum(method.state_dict())
    )
    (folder / WEIGHTS).write_bytes(weights)
    (folder / CARD).write_text(trained.card.model_dump_json(), "utf-8")


def load(folder: Path) -> Trained:
    """On the GPU when there is one, wherever it was trained."""
    damaged = "The model's files are damaged. Restore them from a backup, or train again."
    try:
        with safe_open(folder / WEIGHTS, "pt") as saved:
            about = saved.metadata() or {}
            if about["format"] not in ("1", FORMAT):
                raise CorruptFile(
                    f"The model is in format {about['format']}, and this release reads up to "
                    f"{FORMAT}. Upgrade whatif."
                )
            tensors = {name: saved.get_tensor(name) for name in saved.keys()}  # noqa: SIM118
        spec = Spec.model_validate_json(about["spec"])
        if about["format"] == "1" and spec.method != "tcfimt":
            spec = spec.model_copy(update={"changes": spec.changes | _UNSAID_IN_FORMAT_1})
        method = build(spec)
        card = Card.model_validate_json((folder / CARD).read_bytes())
        if tensors.keys() != method.state_dict().keys() or _checksum(tensors) != about["checksum"]:
            raise CorruptFile(damaged)
    except (FileNotFoundError, SafetensorError, KeyError, ValueError) as error:
        raise CorruptFile(damaged) from error
    method.load_state_dict(tensors)
    return Trained(method, card)
