"""TCFimt: a recurrent encoder and an autoregressive decoder, balanced against each treatment."""

from dataclasses import dataclass

import torch
from jaxtyping import Float
from torch import Tensor, nn

from model.core.spec import Spec
from model.networks.common.batch import Batch, Network, Schedule, masked_mean
from model.networks.common.layers import in_periods, mlp, silenced
from model.networks.common.recent import Recent, log_means
from model.networks.tcfimt.config import Config
from model.networks.tcfimt.heads import OutcomeHeads
from model.networks.tcfimt.inputs import Features, Inputs, Treatments, change
from model.networks.tcfimt.losses import (
    balancing,
    contrast,
    corrupted,
    deviance,
    outcome_loss,
    rising,
)

LogPaths = Float[Tensor, "node period day outcome"]


@dataclass(frozen=True, eq=False)
class Encoded:
    """A history, which is the same under every calendar that differs only after it."""

    recent: Recent
    log_size: Float[Tensor, "node 1 1"]
    representations: Float[Tensor, "node period width"]
    """Φ at the end of each period."""
    memory: tuple[Tensor, Tensor]


class Tcfimt(Network):
    config: Config

    def __init__(self, spec: Spec, config: Config, name: str) -> None:
        """Training weighs each region by the series that batches know under `name`."""
        super().__init__()
        self.config, self.period, self.name = config, spec.period, name
        self.history = config.periods_seen * spec.period + config.lags[-1]
        self.horizon, self.strongest = config.periods_ahead * spec.period, 0
        self.schedule = Schedule(
            config.steps, config.learning_rate, config.nodes, config.weight_decay
        )
        outcomes, policies = len(spec.outcomes), len(spec.policies)
        width, features = config.width, len(config.lags) - 1
        self.inputs = Inputs(spec, config)
        self.encoder = nn.LSTM(self.inputs.width, width, batch_first=True)
        self.represent = nn.Sequential(nn.Linear(width + self.inputs.width, width), nn.ELU())
        self.decoder = nn.LSTMCell(self.inputs.fed_back, width)
        moves = policies if config.pulses else 1
        self.moves = silenced(nn.Sequential(nn.Linear(width, moves * width)))
        self.offset = silenced(nn.Sequential(nn.Linear(width, outcomes)))
        self.heads = OutcomeHeads(width, policies, features, outcomes, config.variety)
        self.log_crowding = nn.Parameter(torch.full((outcomes,), -4.0))
        self.noise = mlp(width + policies * features, width, 2 * outcomes)
        self.classifiers = mlp(width, width, policies)
        self.medium = nn.Linear(width + policies, policies * outcomes)
        self.contrast = contrast

    def prepare(self, sample: Batch) -> None:
        self.inputs.prepare(sample)

    def treatments(self, batch: Batch) -> tuple[Treatments, Treatments]:
        """In the periods seen, and in those ahead."""
        both, seen = self.inputs.treatments(batch), self.config.periods_seen
        return both.during(slice(seen)), both.during(slice(seen, None))

    def encode(self, batch: Batch, past: Treatments) -> Encoded:
        recent = self.inputs.recent(batch)
        daily = self.heads.usual(past.features) * (self.config.growth_unit / self.period)
        pushed = daily.flatten(1, 2).cumsum(1).view_as(daily).mean(2)
        usual = pushed - pushed.roll(1, 1)
        state = self.inputs(self.inputs.state(batch, recent, past.actions, usual))
        hidden, (last, cell) = self.encoder(state)
        representations = self.represent(torch.cat([hidden, state], -1))
        return Encoded(recent, batch.size.log()[:, None, None], representations, (last[0], cell[0]))

    def _anchor(self, log_mean: Tensor, representation: Tensor) -> Tensor:
        """The level at a period's end, which its mean gives only late and with noise."""
        offset: Tensor = self.offset(representation)
        return log_mean + 0.1 * offset

    def _grow(
        self, level: Tensor, log_size: Tensor, representation: Tensor, features: Features
    ) -> LogPaths:
        """The days of each period, from the log level at its start."""
        # Growth slows as an outcome gets large, which also keeps long rollouts in bounds.
        crowding = self.log_crowding.exp() * self.inputs(level - log_size)
        growth = self.heads(representation, features).total - crowding[:, :, None]
        factor = nn.functional.softplus(1 + growth * (self.config.growth_unit / self.period), 20)
        return level[:, :, None] + (factor + 1e-6).log().cumsum(2)

    def decode(self, encoded: Encoded, ahead: Treatments) -> tuple[LogPaths, Tensor]:
        """The periods ahead, and the representation that each was predicted from."""
        first, before = encoded.representations[:, -1:], encoded.recent.log[:, -1:]
        level, memory, moved = self._anchor(before, first), encoded.memory, torch.zeros_like(first)
        paths: list[Tensor] = []
        representations = [first]
        for period in range(ahead.actions.shape[1]):
            if paths:
                now, actions = paths[-1].mean(2), ahead.actions[:, period - 1 : period]
                fed = torch.cat([now - encoded.log_size, change(before, now), actions], -1)
                memory, before = self.decoder(self.inputs(fed)[:, 0], memory), now
                moves = self.moves(memory[0]).view(len(first), -1, first.shape[-1])
                # A representation that drifts between pulses would blur the effect of timing.
                moved = moved + actions @ moves if self.config.pulses else moves
                representations.append(first + (0.3 * moved).tanh())
            features = ahead.features[:, period : period + 1]
            paths.append(self._grow(level, encoded.log_size, representations[-1], features))
            level = paths[-1][:, :, -1]
        return torch.cat(paths, 1), torch.cat(representations, 1)

    def log_path(self, encoded: Encoded, batch: Batch) -> Float[Tensor, "node horizon outcome"]:
        paths, _ = self.decode(encoded, self.treatments(batch)[1])
        return paths.flatten(1, 2)[:, : batch.horizon].clamp(-60, 40)

    def predict(self, batch: Batch, generator: torch.Generator | None) -> Tensor:
        return self.log_path(self.encode(batch, self.treatments(batch)[0]), batch).exp()

    def _beside(self, paths: LogPaths, values: Tensor, before: Tensor) -> tuple[Tensor, ...]:
        """Log means of each period, predicted and observed, and a weight that favours size."""
        days = in_periods(values[..., : paths.shape[-1]], self.period)
        guess, truth, known = log_means(paths.clamp(max=40).exp(), days, self.inputs.floor)
        size = (before.exp() / self.inputs.typical).sqrt().clamp(max=10)
        return guess, truth, size * known

    def _variance(self, representation: Tensor, features: Features) -> tuple[Tensor, ...]:
        """What each period adds to the variance of the log miss for itself alone, and for good."""
        given = torch.cat([representation.detach(), features.mean(2).flatten(-2)], -1)
        variance: Tensor = (2 * self.noise(given) - 4).clamp(-12, 3).exp()
        return variance.chunk(2, -1)

    def error(self, batch: Batch) -> Tensor:
        past, ahead = self.treatments(batch)
        encoded = self.encode(batch, past)
        paths, _ = self.decode(encoded, ahead)
        guess, truth, weight = self._beside(paths, batch.future, encoded.recent.log[:, -1:])
        return masked_mean(deviance(truth - guess), weight)

    def loss(self, batch: Batch, progress: float, generator: torch.Generator) -> Tensor:
        """Equation 17. The sign of its balancing term is carried by the gradient reversal."""
        config, share = self.config, batch.known[self.name][:, :1, None]
        past, ahead = self.treatments(batch)
        encoded = self.encode(batch, past)
        paths, decoded = self.decode(encoded, ahead)
        guess, truth, weight = self._beside(paths, batch.future, encoded.recent.log[:, -1:])
        passing, lasting = self._variance(decoded, ahead.features)
        far = outcome_loss(truth - guess, passing + lasting.cumsum(1), weight * share)

        following = past.during(slice(1, None))
        near, contrasted = self._one_step_losses(batch, encoded, following, share, generator)
        balance = balancing(
            self.classifiers,
            torch.cat([encoded.representations[:, :-1], decoded], 1),
            torch.cat([following.actions, ahead.actions], 1),
        )
        auxiliary = config.balance_weight * balance + config.contrast_weight * contrasted
        return far + config.encoder_weight * near + rising(progress) * auxiliary

    def _one_step_losses(
        self,
        batch: Batch,
        encoded: Encoded,
        following: Treatments,
        share: Tensor,
        generator: torch.Generator,
    ) -> tuple[Tensor, Tensor]:
        """The encoder's outcome loss on each period after its first, and the contrastive loss."""
        representations, before = encoded.representations[:, :-1], encoded.recent.log[:, :-1]
        level, values = self._anchor(before, representations), self.inputs.past(batch)
        policies = following.actions.shape[-1]
        flipped = torch.randint(policies, level.shape[:2], generator=generator).to(level.device)
        (guess, truth, weight), (otherwise, _, _) = (
            self._beside(
                self._grow(level, encoded.log_size, representations, features),
                values[:, self.period :],
                before,
            )
            for features in (following.features, corrupted(following.features, flipped))
        )
        weight = weight * encoded.recent.seen[:, :-1] * share
        passing, lasting = self._variance(representations, following.features)
        # Equation 8, for the treatment that was flipped: the others' predictions did not change.
        media = self.medium(torch.cat([representations, following.actions], -1))
        medium = media.view(*flipped.shape, policies, -1).take_along_dim(
            flipped[..., None, None], 2
        )
        contrasted = self.contrast(
            medium[:, :, 0], truth, guess, otherwise, self.config.temperature
        )
        return (
            outcome_loss(truth - guess, passing + lasting, weight),
            masked_mean(contrasted, weight.amin(-1)),
        )
