"""Ridge regression on whitened columns, with heavy tails."""

import numpy as np
import torch
from torch import Tensor

from model.core.errors import NonFinite

TAIL = 5
"""Degrees of freedom of a block's surprise."""


def cholesky(matrix: Tensor) -> Tensor:
    root, failed = torch.linalg.cholesky_ex(matrix)
    if failed.any():
        raise NonFinite("The fit did not stay finite. Check the outcomes for impossible values.")
    assert isinstance(root, Tensor)
    return root


def normal_scales(given: np.ndarray | Tensor, columns: int) -> Tensor:
    """Prior scales for all of a design's columns but the target. Shared noise comes scaled."""
    scale = torch.as_tensor(given)
    return torch.cat([scale, scale.new_ones(columns - 1 - len(scale))])


def solve(white: Tensor, scales: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """Ridge regression of the last column: coefficients, precision factor and sum of squares."""
    rows = white.flatten(0, -2)
    gram = rows.T @ rows
    root = cholesky(gram[:-1, :-1] * scales[:, None] * scales + torch.eye(len(scales)))
    shift = (gram[:-1, -1] * scales)[:, None]
    fitted = torch.cholesky_solve(shift, root)
    return fitted[:, 0] * scales, root, gram[-1, -1] - (fitted * shift).sum()


def surprise_weights(white: Tensor, coefficients: Tensor) -> Tensor:
    """Square roots of the weights that give surprises the tails of Student's t."""
    surprise = white[..., -1] - white[..., :-1] @ coefficients
    return ((TAIL + 1) / (TAIL + surprise**2)).sqrt()[..., None]
