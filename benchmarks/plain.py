"""A plain encoder-decoder: two LSTMs on z-scored volumes under squared error."""

import torch
from torch import Tensor, nn

from model.core.spec import Spec
from model.methods.method import Method
from model.methods.networks import differenced
from model.networks.common.batch import Batch, Network, Schedule, masked_mean
from model.networks.common.ensemble import Sampled
from model.networks.common.layers import Standardiser

WIDTH = 32


class EncoderDecoder(Network):
    history, horizon, strongest = 24, 8, 0
    schedule = Schedule(steps=900, learning_rate=0.01, nodes=256)

    def __init__(self, spec: Spec) -> None:
        super().__init__()
        policies = len(spec.policies)
        self.volumes = Standardiser(1)
        self.encoder = nn.LSTM(2 + policies + len(spec.traits), WIDTH, batch_first=True)
        self.decoder = nn.LSTM(policies, WIDTH, batch_first=True)
        self.out = nn.Linear(WIDTH, 1)

    def prepare(self, sample: Batch) -> None:
        self.volumes.fit(sample.past)

    def predict(self, batch: Batch, generator: torch.Generator | None) -> Tensor:
        seen, history = batch.past.isfinite(), batch.history
        traits = batch.traits[:, None].expand(-1, history, -1)
        tokens = [self.volumes(batch.past), seen, batch.dose[:, :history] * seen, traits]
        _, memory = self.encoder(torch.cat(tokens, -1))
        hidden, _ = self.decoder(batch.dose[:, history - 1 : -1], memory)
        # It predicts the change from the last volume, without which it learns far more slowly.
        return batch.past[:, -1:].nan_to_num() + self.out(hidden) * self.volumes.sd

    def error(self, batch: Batch) -> Tensor:
        missed = (self.predict(batch, None) - batch.future.nan_to_num()) / self.volumes.sd
        return masked_mean(missed**2, batch.future.isfinite().float())

    def loss(self, batch: Batch, progress: float, generator: torch.Generator) -> Tensor:
        return self.error(batch)


def plain(spec: Spec) -> Method:
    torch.manual_seed(spec.seed)
    return differenced(Sampled(spec, [EncoderDecoder(spec)], samples=1)).eval()
