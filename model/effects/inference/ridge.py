"""Ridge regression from the products of whitened columns."""

from typing import NamedTuple

import torch
from jaxtyping import Float
from torch import Tensor

from model.core.errors import NonFinite


def cholesky(matrix: Tensor) -> Tensor:
    root, failed = torch.linalg.cholesky_ex(matrix)
    if failed.any():
        raise NonFinite("The fit did not stay finite. Check the outcomes for impossible values.")
    assert isinstance(root, Tensor)
    return root


class Marginal(NamedTuple):
    """A regression after its first columns, under normal priors, have been integrated out."""

    gram: Float[Tensor, "rest rest"]
    root: Float[Tensor, "first first"]
    cross: Float[Tensor, "first rest"]
    scale: Float[Tensor, " first"]

    @classmethod
    def of(cls, gram: Tensor, scale: Tensor) -> "Marginal":
        """`scale` holds the prior standard deviations of the first columns."""
        count = len(scale)
        root = cholesky(gram[:count, :count] * scale[:, None] * scale + torch.eye(count))
        cross = gram[:count, count:] * scale[:, None]
        cross = torch.linalg.solve_triangular(root, cross, upper=False)
        return cls(gram[count:, count:] - cross.T @ cross, root, cross, scale)

    @property
    def log_volume(self) -> Tensor:
        """What integrating them out takes off the log likelihood."""
        return self.root.diagonal().log().sum()

    def mean(self, rest: Tensor) -> Float[Tensor, " first"]:
        """Of the first coefficients, where `rest` combines the other columns into a target."""
        shift = (self.cross @ rest)[:, None]
        mean: Tensor = torch.linalg.solve_triangular(self.root.T, shift, upper=True)[:, 0]
        return mean * self.scale

    @property
    def sd(self) -> Float[Tensor, " first"]:
        return torch.cholesky_inverse(self.root).diagonal().sqrt() * self.scale
