"""Small parts that several networks use."""

import torch
from jaxtyping import Float
from torch import Tensor, nn


def mlp(inputs: int, hidden: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, hidden), nn.ReLU(), nn.Linear(hidden, outputs))


def silenced(layers: nn.Sequential) -> nn.Sequential:
    """The same layers, giving zero until they are trained."""
    for parameter in layers[-1].parameters():
        nn.init.zeros_(parameter)
    return layers


def in_periods(series: Tensor, days: int) -> Tensor:
    """[node, day, ...] as [node, period, day of the period, ...]."""
    return torch.unflatten(series, 1, (-1, days))


def reverse_gradient(x: Tensor) -> Tensor:
    """The identity, whose gradient has the opposite sign."""
    return 2 * x.detach() - x


def time_encoding(days: Tensor, width: int) -> Float[Tensor, "*day width"]:
    """sin(t / 10000^(2i / d)) at 2i, and the cosine at 2i + 1."""
    position = torch.arange(width, device=days.device)
    angle = days[..., None] / 10000 ** (2 * (position // 2) / width)
    return torch.where(position % 2 == 0, angle.sin(), angle.cos())


class PairMlp(nn.Module):
    """An MLP on [z_i, z_j] for each edge. Its first layer is applied per node, not per pair."""

    def __init__(self, inputs: int, hidden: int, outputs: int) -> None:
        super().__init__()
        self.receiver = nn.Linear(inputs, hidden)
        self.sender = nn.Linear(inputs, hidden, bias=False)
        self.out = nn.Sequential(nn.ReLU(inplace=True), nn.Linear(hidden, outputs))

    def forward(self, z: Float[Tensor, "node inputs"], neighbours: Tensor) -> Tensor:
        senders = self.sender(z).index_select(0, neighbours.flatten())
        hidden = senders.unflatten(0, neighbours.shape) + self.receiver(z)[:, None]
        edges: Float[Tensor, "node slot outputs"] = self.out(hidden)
        return edges


class Standardiser(nn.Module):
    """Z-scores on the last axis, with zero for a missing value."""

    mean: Tensor
    sd: Tensor

    def __init__(self, width: int) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(width))
        self.register_buffer("sd", torch.ones(width))

    def fit(self, values: Tensor) -> None:
        rows = values.flatten(0, -2)
        self.mean = rows.nanmean(0).nan_to_num()
        sd = (rows - self.mean).square().nanmean(0).sqrt()
        self.sd = torch.where(sd > 1e-6 * self.mean.abs(), sd, 1)

    def forward(self, values: Tensor) -> Tensor:
        return ((values - self.mean) / self.sd).nan_to_num()
