"""Draws of what users assume, and the data never showed."""

from zlib import crc32

import numpy as np
import torch
from jaxtyping import Float
from scipy.special import ndtri
from torch import Tensor

from model.compute.device import sent
from model.compute.randomness import stratified_normal
from model.compute.stack import Stack
from model.core.spec import Spec


def assumed_log_ratio(
    stack: Stack, regions: int, spec: Spec, device: torch.device
) -> Float[Tensor, "day alternative region draw"] | None:
    """None where no alternative assumes anything."""
    if not any(one.assumptions for one in stack.alternatives):
        return None
    total = torch.zeros(stack.days, len(stack), regions, spec.draws, device=device)
    for place, one in enumerate(stack.alternatives):
        for assumed in one.assumptions:
            rng = np.random.default_rng([spec.seed, crc32(assumed.name.encode())])
            low, high = np.log([assumed.low, assumed.high])
            normal = stratified_normal(rng, spec.draws) / ndtri(0.95)
            draws = ((low + high) + (high - low) * normal) / 2
            where = np.isin(np.arange(regions), assumed.regions)[:, None]
            days = slice(assumed.start - one.first, assumed.end + 1 - one.first)
            total[days, place] += sent((where * draws).astype(np.float32), device)
    return total
