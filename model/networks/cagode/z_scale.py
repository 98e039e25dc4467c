"""The paper's scale: z-scored values in and out, under squared error."""

import torch
from torch import Tensor

from model.core.spec import Spec
from model.networks.cagode.network import Scale
from model.networks.common.batch import Batch, masked_mean
from model.networks.common.layers import Standardiser


class ZScale(Scale):
    holds_policies = False

    def __init__(self, spec: Spec, softened: bool) -> None:
        super().__init__()
        self.softened = softened
        self.features = len(spec.outcomes) + len(spec.covariates) + len(spec.traits) + 1
        self.inputs = Standardiser(self.features)
        self.targets = Standardiser(len(spec.outcomes))
        self.edges = Standardiser(1)

    def _raw(self, batch: Batch) -> Tensor:
        fixed = torch.cat([batch.traits, batch.size[:, None]], 1)
        return torch.cat([batch.past, fixed[:, None].expand(-1, batch.history, -1)], -1)

    def prepare(self, sample: Batch) -> None:
        self.inputs.fit(self._raw(sample))
        self.targets.fit(sample.future)
        self.edges.fit(sample.future_flows[..., None])

    def tokens(self, batch: Batch) -> Tensor:
        tokens: Tensor = self.inputs(self._raw(batch))
        return tokens.asinh() if self.softened else tokens

    def outcomes(self, batch: Batch, decoded: Tensor) -> Tensor:
        return decoded * self.targets.sd + self.targets.mean

    def error(self, batch: Batch, decoded: Tensor) -> Tensor:
        missed = decoded - self.targets(batch.future)
        return masked_mean(missed**2, batch.future.isfinite().float())

    def flows(self, batch: Batch, decoded: Tensor) -> Tensor:
        return (decoded * self.edges.sd + self.edges.mean).clamp(min=0)

    def flow_error(self, batch: Batch, decoded: Tensor) -> Tensor:
        missed = decoded - self.edges(batch.future_flows)
        return masked_mean(missed**2, (batch.future_flows.isfinite() & batch.used[:, None]).float())
