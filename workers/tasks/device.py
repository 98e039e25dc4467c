"""The device that a worker computes on, and what its faults mean."""

import os

import torch

from model.compute.device import best_device
from model.core.errors import WhatifError
from workers.logs import log

_NEEDS = (
    "This build of torch needs an NVIDIA GPU of the Turing generation (2018) or later, and driver "
    "580 or later."
)


def describe_device(require_gpu: bool) -> tuple[str, str | None]:
    """Its name, and a warning if a GPU is there but cannot be used."""
    device = best_device()
    if device.type == "cuda":
        return f"cuda: {torch.cuda.get_device_name(device)}", None
    if require_gpu:
        raise WhatifError(f"WHATIF_REQUIRE_GPU is set, and no GPU can be used. {_NEEDS}")
    # The count comes from the driver's management library, which answers even where CUDA does not.
    if torch.cuda.device_count():
        return "cpu", f"It cannot use this machine's GPU, and computes on the CPU. {_NEEDS}"
    return "cpu", None


def is_out_of_memory(error: BaseException) -> bool:
    """Torch's allocator for the CPU raises a plain RuntimeError, and so does CUDA's runtime."""
    signs = "DefaultCPUAllocator", "std::bad_alloc", "CUDA error: out of memory", "ALLOC_FAILED"
    plain = isinstance(error, RuntimeError) and any(sign in str(error) for sign in signs)
    return plain or isinstance(error, torch.OutOfMemoryError | MemoryError)


def exit_if_device_is_lost() -> None:
    """After some errors CUDA fails every call until the process ends.

    The worker's supervisor then starts another, and the sweeper hands the job on as after a crash.
    """
    try:
        torch.ones(1, device=best_device()).add(1).item()
    except RuntimeError as error:
        log.error("the device fails every call, so the worker exits", reason=str(error))
        os._exit(1)
