"""CAG-ODE: encoder, fusing, coupled ODEs, decoders and balancing, around a choice of scale."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import torch
from jaxtyping import Float
from torch import Tensor, nn

from model.core.spec import Spec
from model.networks.cagode.config import Config
from model.networks.cagode.encoder import Encoder, kl_divergence
from model.networks.cagode.fusing import TreatmentFusing
from model.networks.cagode.graph_ode import GraphOde
from model.networks.common.batch import Batch, Network, Schedule, masked_mean
from model.networks.common.layers import PairMlp, in_periods, mlp, reverse_gradient, silenced


class Scale(nn.Module, ABC):
    """How observations become the encoder's input, and the decoders' output becomes data."""

    features: int
    holds_policies: bool
    """Whether the latent state sees policies as they stood at the origin, and no later switch."""

    @abstractmethod
    def prepare(self, sample: Batch) -> None: ...

    def settle(self, sample: Batch) -> None:
        """See `Network.settle`."""

    @abstractmethod
    def tokens(self, batch: Batch) -> Float[Tensor, "node token feature"]: ...

    @abstractmethod
    def outcomes(self, batch: Batch, decoded: Tensor) -> Float[Tensor, "node horizon outcome"]: ...

    @abstractmethod
    def error(self, batch: Batch, decoded: Tensor) -> Tensor: ...

    @abstractmethod
    def flows(self, batch: Batch, decoded: Tensor) -> Float[Tensor, "node interval slot"]: ...

    @abstractmethod
    def flow_error(self, batch: Batch, decoded: Tensor) -> Tensor: ...


@dataclass(frozen=True, eq=False)
class Latent:
    states: Float[Tensor, "node interval latent"]
    fused: Float[Tensor, "node interval treatment"]
    divergence: Tensor


class CagOde(Network):
    config: Config

    def __init__(self, spec: Spec, config: Config, scale: Scale) -> None:
        super().__init__()
        self.config, self.scale = config, scale
        self.history, self.horizon = config.history, config.horizon
        self.strongest = config.strongest
        self.schedule = Schedule(
            config.steps, config.learning_rate, config.nodes, stride=config.stride
        )
        latent, policies = config.latent, len(spec.policies)
        self.encoder = Encoder(scale.features, config.encoder_width, latent)
        self.fusing = TreatmentFusing(policies, config.treatment, config.attention)
        self.ode = GraphOde(config)
        self.node_decoder = silenced(mlp(latent, latent // 2, len(spec.outcomes)))
        self.edge_decoder = PairMlp(latent, latent, 1)
        silenced(self.edge_decoder.out)
        self.treatment_decoder = mlp(latent, latent // 2, policies)
        both = latent + config.treatment
        self.interference_decoder = mlp(both, both // 2, policies)

    def prepare(self, sample: Batch) -> None:
        self.scale.prepare(sample)

    def settle(self, sample: Batch) -> None:
        self.scale.settle(sample)

    def latent(self, batch: Batch, generator: torch.Generator | None) -> Latent:
        tokens = self.scale.tokens(batch)
        flows = in_periods(batch.past_flows, batch.history // tokens.shape[1]).mean(2)
        shares = flows / flows.sum(-1, keepdim=True).clamp(min=1e-12)
        mean, sd = self.encoder(tokens, batch.neighbours, shares)
        first = mean
        if generator is not None:
            first = mean + sd * torch.randn(mean.shape, generator=generator).to(sd)
        step = self.config.interval
        if self.scale.holds_policies:
            # A switch after the origin reveals outcomes that the encoder has not seen.
            ahead = torch.arange(1, self.horizon + 1, step, device=mean.device)[:, None]
            dose = batch.dose[:, batch.history - 1, None].expand(-1, len(ahead), -1)
            age = batch.age[:, batch.history - 1, None] + ahead
        else:
            dose, age = batch.dose[:, batch.history :: step], batch.age[:, batch.history :: step]
        fused = self.fusing(dose * self.config.treatments, age)
        states = self.ode(first, fused, batch.neighbours, batch.used)
        return Latent(states, fused, kl_divergence(mean, sd))

    def decoded(self, batch: Batch, generator: torch.Generator | None) -> Tensor:
        decoded: Tensor = self.node_decoder(self.latent(batch, generator).states)
        return decoded

    def predict(self, batch: Batch, generator: torch.Generator | None) -> Tensor:
        return self.scale.outcomes(batch, self.decoded(batch, generator))

    def error(self, batch: Batch) -> Tensor:
        return self.scale.error(batch, self.decoded(batch, None))

    def predict_flows(self, batch: Batch) -> Float[Tensor, "node interval slot"]:
        return self.scale.flows(batch, self._edges(batch, self.latent(batch, None)))

    def _edges(self, batch: Batch, latent: Latent) -> Tensor:
        edges = [self.edge_decoder(z, batch.neighbours)[..., 0] for z in latent.states.unbind(1)]
        return torch.stack(edges, 1)

    def balancing(self, batch: Batch, latent: Latent) -> tuple[Tensor, Tensor]:
        """The treatment and interference losses of section 4.5."""
        treated = (batch.dose[:, batch.history :: self.config.interval] != 0).float()
        logits = self.treatment_decoder(reverse_gradient(latent.states))
        treatment = nn.functional.binary_cross_entropy_with_logits(logits, treated)
        linked = (batch.past_flows[:, -1] > 0).float()
        degree = linked.sum(-1, keepdim=True)
        exposure = nn.functional.embedding_bag(
            batch.neighbours,
            treated.flatten(1),
            per_sample_weights=linked / degree.clamp(min=1),
            mode="sum",
        )
        both = reverse_gradient(torch.cat([latent.states, latent.fused], -1))
        missed = self.interference_decoder(both).flatten(1) - exposure
        return treatment, masked_mean(missed**2, (degree > 0).float())

    def loss(self, batch: Batch, progress: float, generator: torch.Generator) -> Tensor:
        config, latent = self.config, self.latent(batch, generator)
        treatment, interference = self.balancing(batch, latent)
        total = (
            config.outcome_weight * self.scale.error(batch, self.node_decoder(latent.states))
            + config.edge_weight * self.scale.flow_error(batch, self._edges(batch, latent))
            + config.treatment_weight * treatment
            + config.interference_weight * interference
            + config.kl_weight * latent.divergence
        )
        return total / config.outcome_weight
