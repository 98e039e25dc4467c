"""The network through which a policy's effect depends on place, season and state.

It has the parts of a CAG-ODE, made small enough for a few hundred switches to train. An encoder
reads each input, in the region and along its edges. A latent state relaxes toward that reading,
dz/dt = (h - z) / tau, which is solved exactly. Treatment fusing weighs the state for each policy.
"""

import torch
from jaxtyping import Float
from torch import Tensor, nn

from model.core.spec import Spec
from model.effects.contagion.mechanism.lags import LAGS, lagged
from model.networks.common.layers import Standardiser

MEMBERS = 4
"""Each is trained without a quarter of the regions, on which it is then tested."""
UNITS = 3
"""For each input: enough for a slope, a threshold or a hump."""
FARTHEST = 3
"""Standard deviations. An input further out than the data showed counts as no further."""

Inputs = Float[Tensor, "own_then_neighbours block region input"]


def input_names(spec: Spec) -> list[str]:
    return [*spec.traits, "population", *spec.covariates, "season", "season", spec.outcomes[0]]


class Modifier(nn.Module):
    active: Tensor
    """By policy: whether what the network found held in regions that it had not seen."""
    offset: Tensor

    def __init__(self, spec: Spec) -> None:
        super().__init__()
        inputs, policies = len(input_names(spec)), len(spec.policies)
        self.scaled = Standardiser(inputs)
        self.slope = nn.Parameter(torch.empty(MEMBERS, 1, 1, inputs, UNITS))
        self.threshold = nn.Parameter(torch.empty(MEMBERS, 1, 1, inputs, UNITS))
        self.reach = nn.Parameter(torch.empty(MEMBERS, 1, 1, 1))
        self.memory = nn.Parameter(torch.empty(MEMBERS, 1))
        self.fusing = nn.Parameter(torch.empty(MEMBERS, inputs, UNITS, policies))
        self.register_buffer("offset", torch.zeros(policies, MEMBERS, 1, 1))
        self.register_buffer("active", torch.zeros(policies, dtype=torch.bool))
        self.requires_grad_(False)
        self.reset()

    def reset(self) -> None:
        """To the linear model, with thresholds across each input's range and little smoothing."""
        self.slope.fill_(2)
        self.threshold.copy_(torch.linspace(-0.8, 0.8, UNITS))
        self.reach.fill_(-2)
        self.memory.fill_(1)
        for tensor in (self.fusing, self.offset, self.active):
            tensor.zero_()

    def forward(self, inputs: Inputs) -> Float[Tensor, "policy member block region"]:
        """What is added to each policy's growth term."""
        own, nearby = self.scaled(inputs).clamp(-FARTHEST, FARTHEST)
        seen = own.lerp(nearby, self.reach.sigmoid())
        encoded = (self.slope * (seen[..., None] - self.threshold)).tanh()
        # Fusing is linear, so it comes before the solve, where it leaves less to solve.
        fused = encoded.flatten(3) @ self.fusing.flatten(1, 2)[:, None]
        lag = torch.arange(LAGS, device=fused.device)
        weights = (-nn.functional.softplus(self.memory) * lag).clamp(min=-20).softmax(-1)
        first = fused[:, :1]
        state: Tensor = lagged(weights, (fused - first).flatten(2)).view_as(fused) + first
        return state.permute(3, 0, 1, 2) - self.offset
