"""The spatio-temporal initial state encoder (the paper's section 4.1)."""

import torch
from jaxtyping import Float, Int
from torch import Tensor, nn
from torch_geometric.nn import MessagePassing

from model.networks.common.layers import mlp, time_encoding


class SpatioTemporalAttention(MessagePassing):  # type: ignore[misc]
    """Equation 2, over observations joined within a time by flows and across times by region."""

    def __init__(self, width: int) -> None:
        super().__init__(aggr="add")
        self.width = width
        self.query, self.key, self.value = (nn.Linear(width, width, bias=False) for _ in range(3))

    def forward(
        self,
        h: Float[Tensor, "node time width"],
        neighbours: Int[Tensor, "node slot"],
        weight: Float[Tensor, "node time slot"],
    ) -> Tensor:
        nodes, times, _ = h.shape
        observation = torch.arange(nodes * times, device=h.device).view(nodes, times)
        # Each observation sends as itself at the same time, and as a second copy one step on.
        gaps = time_encoding(h.new_tensor([0, -1]), self.width)
        senders = (h.flatten(0, 1) + gaps[:, None]).flatten(0, 1)
        linked = weight > 0
        spatial = observation[neighbours].transpose(1, 2)[linked]
        source = torch.cat([spatial, observation[:, :-1].flatten() + nodes * times])
        receiving = observation[..., None].expand_as(weight)[linked]
        target = torch.cat([receiving, observation[:, 1:].flatten()])
        gathered = self.propagate(
            torch.stack([source, target]),
            key=(self.key(senders), None),
            value=(self.value(senders), None),
            query=(None, self.query(h.flatten(0, 1))),
            weight=torch.cat([weight[linked], weight.new_ones(nodes * (times - 1))]),
            size=(len(senders), nodes * times),
        )
        return h + gathered.relu().view_as(h)

    def propagate(self, edge_index: Tensor, **parts: object) -> Tensor:
        """Without this, every process leaves a generated version of it in the temporary folder."""
        gathered: Tensor = super().propagate(edge_index, **parts)
        return gathered

    def message(self, key_j: Tensor, value_j: Tensor, query_i: Tensor, weight: Tensor) -> Tensor:
        affinity: Tensor = (key_j * query_i).sum(-1) / self.width**0.5
        return (weight * affinity)[:, None] * value_j


class Encoder(nn.Module):
    def __init__(self, features: int, width: int, latent: int) -> None:
        super().__init__()
        self.embed = nn.Linear(features, width)
        self.attention = SpatioTemporalAttention(width)
        self.summary = nn.Linear(width, width, bias=False)
        self.posterior = mlp(width, width, 2 * latent)

    def sequence(self, h: Float[Tensor, "node time width"]) -> Float[Tensor, "node width"]:
        """Equation 3: self-attention over each node's own observations."""
        h = h + time_encoding(torch.arange(h.shape[1], device=h.device), h.shape[2])
        attention: Tensor = self.summary(h.mean(1)).tanh()
        return ((h * attention[:, None]).sum(-1, keepdim=True) * h).mean(1)

    def forward(
        self, features: Tensor, neighbours: Tensor, weight: Tensor
    ) -> tuple[Tensor, Tensor]:
        """The mean and standard deviation of each node's initial state."""
        h = self.attention(self.embed(features), neighbours, weight)
        mean, raw = self.posterior(self.sequence(h)).chunk(2, -1)
        return mean, nn.functional.softplus(raw - 3) + 1e-4


def kl_divergence(mean: Tensor, sd: Tensor) -> Tensor:
    """From a standard normal, a node."""
    return ((mean**2 + sd**2 - 1) / 2 - sd.log()).sum(-1).mean()
