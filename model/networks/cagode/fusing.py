"""Treatment fusing (the paper's section 4.2)."""

import torch
from jaxtyping import Float, Int
from torch import Tensor, nn

from model.networks.common.layers import time_encoding


class TreatmentFusing(nn.Module):
    def __init__(self, policies: int, width: int, attention: bool = True) -> None:
        super().__init__()
        self.contraction = nn.Parameter(torch.randn(policies, width))
        self.mixture = nn.Linear(width, width, bias=False) if attention else None

    def forward(
        self, dose: Float[Tensor, "*at policy"], age: Int[Tensor, "*at policy"]
    ) -> Float[Tensor, "*at width"]:
        policies = len(self.contraction)
        # Equation 4. The contraction is linear, so it is applied to the table of ages once.
        days = torch.arange(int(age.max()) + 1, device=age.device)
        elapsed = nn.functional.embedding(age, time_encoding(days, policies) @ self.contraction)
        each = dose[..., None] * self.contraction + (dose != 0)[..., None] * elapsed
        if self.mixture is None:
            return each.mean(-2)
        # Equation 5.
        attention: Tensor = self.mixture(each.mean(-2)).tanh()
        return ((each * attention[..., None, :]).sum(-1, keepdim=True) * each).mean(-2)
