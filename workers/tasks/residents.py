"""The models that a worker keeps in memory, and what it does when that runs out."""

import gc
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import TypeVar

import torch

from model.core.errors import CorruptFile
from model.core.trained import Trained
from model.methods.method import Method
from model.training import checkpoint
from workers.errors import OutOfMemory
from workers.jobs.interrupts import interruptible
from workers.logs import log
from workers.requests.pins import Pin
from workers.store.files import digest_of
from workers.store.home import Home
from workers.tasks.device import exit_if_device_is_lost, is_out_of_memory

Result = TypeVar("Result")


def resident(home: Home, pin: Pin) -> Trained[Method]:
    return _resident(home.files.models / pin.model_folder, pin.model_digest, pin.model)


def load_model(folder: Path, digest: str, ref: str) -> Trained[Method]:
    # A flipped bit among the weights would load without complaint, and give wrong numbers.
    if not folder.is_dir() or digest_of(folder) != digest:
        raise CorruptFile(
            f"The checkpoint of {ref} is missing or damaged. Restore it from a backup, promote "
            "another version, or train again."
        )
    return checkpoint.load(folder)


_resident = lru_cache(maxsize=8)(load_model)


def forget_models() -> None:
    _resident.cache_clear()
    gc.collect()
    torch.cuda.empty_cache()


def within_memory(compute: Callable[[], Result]) -> Result:
    """On running out of memory, let go of every resident model and try once more."""
    for _ in range(2):
        try:
            with interruptible():
                return compute()
        except (RuntimeError, MemoryError) as error:
            if not is_out_of_memory(error):
                exit_if_device_is_lost()
                raise
            log.warning("out of memory")
        # Outside the handler, whose traceback holds on to the tensors.
        forget_models()
    raise OutOfMemory(
        "The worker ran out of memory. Ask for a shorter window, or give the worker more."
    )
