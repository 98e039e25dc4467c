"""Where tensors live, and how much is solved there at once."""

from contextlib import suppress
from functools import cache

import numpy as np
import torch
from torch import Tensor

_CPU_NUMBERS = 3 * 2**20
"""Enough to spread the cost of calling torch, and few enough that a day stays in the cache."""
_GPU_BYTES_A_NUMBER = 200
"""A solve holds under 50 for each number that it gives. The rest is left for other workers."""


@cache
def best_device() -> torch.device:
    """The GPU, if torch can run on it. One that is too old for it still counts as available."""
    if torch.cuda.is_available():
        with suppress(RuntimeError):
            torch.ones(1, device="cuda").exp().item()
            # TF32 keeps three digits, too few for an effect that is a difference of two runs.
            torch.backends.cudnn.allow_tf32 = False
            return torch.device("cuda")
    return torch.device("cpu")


def numbers_at_once(device: torch.device) -> int:
    """How many outcomes times days times regions times draws one solve should give."""
    if device.type == "cpu":
        return _CPU_NUMBERS
    free, _ = torch.cuda.mem_get_info(device)
    cached = torch.cuda.memory_reserved(device) - torch.cuda.memory_allocated(device)
    return (free + cached) // _GPU_BYTES_A_NUMBER


def sent(array: np.ndarray, device: torch.device) -> Tensor:
    """Without waiting for the device to finish its work. On the CPU the memory may be shared."""
    return torch.from_numpy(np.ascontiguousarray(array)).to(device, non_blocking=True)
