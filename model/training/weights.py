"""A checkpoint's file of weights. It is checked without torch, so that the API can refuse one."""

from collections.abc import Mapping
from hashlib import sha256
from pathlib import Path

import numpy as np
from safetensors import SafetensorError, safe_open

from model.core.errors import CorruptFile

FORMAT = "3"
WEIGHTS = "weights.safetensors"
DAMAGED = "The model's files are damaged. Restore them from a backup, or train again."


class NewerFormat(CorruptFile):
    """A later release wrote the file."""


def checksum(arrays: Mapping[str, np.ndarray]) -> str:
    digest = sha256()
    for name in sorted(arrays):
        digest.update(name.encode() + arrays[name].tobytes())
    return digest.hexdigest()


def read_weights(folder: Path) -> tuple[dict[str, str], dict[str, np.ndarray]]:
    """What the file says about itself, and its arrays."""
    try:
        with safe_open(folder / WEIGHTS, "numpy") as saved:
            about = saved.metadata() or {}
            if int(about["format"]) > int(FORMAT):
                raise NewerFormat(
                    f"The model is in format {about['format']}, and this release reads up to "
                    f"{FORMAT}. Upgrade whatif."
                )
            arrays = {name: saved.get_tensor(name) for name in saved.keys()}  # noqa: SIM118
        if not arrays or checksum(arrays) != about["checksum"]:
            raise CorruptFile(DAMAGED)
    except (FileNotFoundError, SafetensorError, KeyError, TypeError, ValueError) as error:
        raise CorruptFile(DAMAGED) from error
    return about, arrays
