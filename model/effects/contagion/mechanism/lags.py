"""The delay from a cause to what is reported."""

import torch
from jaxtyping import Float
from torch import Tensor
from torch.nn.functional import pad

LAGS = 56
"""Days. Deaths, the slowest outcome, have all but ended eight weeks after an infection."""
CHUNK = 32
"""Days that are lagged by one product. More would cost time in proportion to their square."""

Kernels = Float[Tensor, "*kernel lag"]


def kernel(days: Tensor, shape: Tensor) -> Kernels:
    """Gamma-shaped weights on lags from 1 day, with a mean of about `days`."""
    lag = torch.arange(1, LAGS, dtype=days.dtype, device=days.device)
    weights = ((shape[..., None] - 1) * lag.log() - lag * (shape / days)[..., None]).softmax(-1)
    # Tails are cut because denormal numbers slow every product that they enter.
    return pad(weights * (weights > 1e-9), (1, 0))


def mean_lag(weights: Kernels) -> float:
    return float(weights @ torch.arange(LAGS).to(weights))


def lagged(
    weights: Kernels, series: Float[Tensor, "*kernel day column"], past: int = 0
) -> Float[Tensor, "*kernel later_day column"]:
    """From day `past` on. Before its first day the series is zero."""
    days = series.shape[-2]
    rows = min(days - past, CHUNK)
    # Row i weighs the days from LAGS before the chunk's first to its last.
    band = pad(weights.flip(-1), (rows, rows - 1)).unfold(-1, LAGS + rows, 1).flip(-2)
    parts = []
    for start in range(past, days, rows):
        reach, length = min(start, LAGS), min(rows, days - start)
        matrix = band[..., :length, LAGS - reach : LAGS + length]
        parts.append(matrix @ series[..., start - reach : start + length, :])
    return parts[0] if len(parts) == 1 else torch.cat(parts, -2)
