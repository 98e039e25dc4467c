"""The coupled node and edge ODEs (the paper's section 4.3)."""

from functools import partial

import torch
from jaxtyping import Float
from torch import Tensor, nn
from torch.utils.checkpoint import checkpoint
from torchdiffeq import odeint

from model.networks.cagode.config import Config
from model.networks.common.layers import PairMlp, mlp

State = Float[Tensor, "node own_then_slot latent"]
"""A node's state, followed by the states of the edges into it."""

KEPT_STATE = 600_000
"""Past this many numbers in a state, a gradient solves each interval again to save memory."""


class GraphOde(nn.Module):
    def __init__(self, config: Config) -> None:
        super().__init__()
        self.config, latent = config, config.latent
        self.activation = getattr(nn.functional, config.activation)
        self.first_edges = PairMlp(latent, latent, latent)
        self.merge = nn.Linear(latent + config.treatment, latent, bias=False)
        self.from_nodes = PairMlp(latent, latent // 2, latent)
        self.from_self = mlp(latent, latent // 2, latent)
        self.edge_value = mlp(latent, latent // 2, 1)

    def slope(
        self,
        first: Tensor,
        fused: Tensor,
        neighbours: Tensor,
        used: Tensor,
        _: Tensor,
        state: State,
    ) -> State:
        """Equation 6. Edge values pass through softplus, so that a degree is never zero."""
        z, edges = torch.split(state, [1, neighbours.shape[1]], 1)
        z, edges = z[:, 0], edges.contiguous()
        weight = (nn.functional.softplus(self.edge_value(edges)[..., 0]) + 1e-6) * used
        merged = self.merge(torch.cat([z, fused], -1))
        gathered = nn.functional.embedding_bag(
            neighbours, merged, per_sample_weights=weight / weight.sum(-1, keepdim=True), mode="sum"
        )
        nodes = self.activation(gathered.lerp(merged, self.config.own_share)) - z + first
        return torch.cat(
            [nodes[:, None], self.from_nodes(z, neighbours) + self.from_self(edges)], 1
        )

    def forward(
        self,
        first: Float[Tensor, "node latent"],
        fused: Float[Tensor, "node interval treatment"],
        neighbours: Tensor,
        used: Tensor,
    ) -> Float[Tensor, "node interval latent"]:
        """Node states at the end of each interval.

        Treatment is constant within an interval and jumps between them, so each is solved alone.
        """
        # One step an interval is close enough at these rates, so gradients take just one.
        substeps = 1 if self.training else self.config.substeps
        length = self.config.interval / self.config.time_unit
        times = torch.linspace(0, length, substeps + 1, device=first.device)

        def advance(state: State, treatment: Tensor) -> State:
            slope = partial(self.slope, first, treatment, neighbours, used)
            solved: Tensor = odeint(slope, state, times, method=self.config.solver)
            return solved[-1]

        state = torch.cat([first[:, None], self.first_edges(first, neighbours)], 1)
        recompute = torch.is_grad_enabled() and state.numel() > KEPT_STATE
        states = []
        for treatment in fused.unbind(1):
            if recompute:
                state = checkpoint(advance, state, treatment, use_reentrant=False)
            else:
                state = advance(state, treatment)
            # A learned linear edge ODE can grow without bound far past the trained horizon.
            state = state.clamp(-1e4, 1e4)
            states.append(state[:, 0].clone())
        return torch.stack(states, 1)
