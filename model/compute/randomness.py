"""Normal draws that stand for their distribution better than independent ones would."""

import numpy as np
from scipy.special import ndtri


def stratified_normal(rng: np.random.Generator, *shape: int) -> np.ndarray:
    """Normal draws on the last axis that hold every quantile once, in random order."""
    quantiles = ndtri((np.arange(shape[-1]) + 0.5) / shape[-1]).astype(np.float32)
    return rng.permuted(np.broadcast_to(quantiles, shape), axis=-1)
