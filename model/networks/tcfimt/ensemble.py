"""An ensemble of TCFimt networks, whose members each weigh the regions differently."""

from dataclasses import replace

import numpy as np
import torch
from jaxtyping import Float
from scipy.special import ndtri, stdtrit
from torch import Tensor

from model.compute.device import sent
from model.compute.randomness import stratified_normal
from model.core.panel import Panel
from model.core.spec import Spec
from model.networks.common.batch import Batch
from model.networks.common.ensemble import Ensemble, Runs
from model.networks.common.windows import Windows
from model.networks.tcfimt.config import config_of
from model.networks.tcfimt.network import Encoded, Tcfimt

MOST_RESAMPLED = 500
"""With more regions than this, seeds differ more than samples do, and weights only add noise."""
MOST_WIDENING = 2.0


def mixing(members: int, draws: int, seed: int) -> Float[np.ndarray, "member draw"]:
    """Weights that turn a few members into many draws about their mean, with their covariance.

    The spread is widened as Student's t widens a 90% interval that rests on so few.
    """
    normal = stratified_normal(np.random.default_rng(seed), members, draws // 2)
    normal = np.concatenate([normal, -normal], axis=1)
    freedom = max(1, members - 1)
    widening = min(MOST_WIDENING, stdtrit(freedom, 0.95) / ndtri(0.95))
    weights = 1 / members + widening * (normal - normal.mean(0)) / np.sqrt(freedom)
    return np.asarray(weights, np.float32)


def levelled(log: Float[Tensor, "outcome day *rest"], horizon: int) -> Tensor:
    """A path that, after twice the trained horizon, leaks back toward its first day's value.

    No window has checked growth that far ahead, and left alone it would compound without end.
    """
    days, leaked = list(log.unbind(1)), torch.zeros_like(log[:, 0])
    for day in range(2 * horizon, len(days)):
        leaked = leaked + (days[day - 1] - days[0]) / horizon
        days[day] = days[day] - leaked
    return torch.stack(days, 1)


class Recurrent(Ensemble):
    def __init__(self, spec: Spec) -> None:
        config = config_of(spec)
        self._ensemble = [Tcfimt(spec, config, f"share {n}") for n in range(config.members)]
        super().__init__(spec, self._ensemble)
        self._mixing = mixing(config.members, spec.draws, spec.seed)
        self._encoded: tuple[Tensor, list[Encoded]] | None = None

    def training_windows(self, panel: Panel) -> Windows:
        """With a Bayesian bootstrap over regions, so that members differ as samples would."""
        regions, rng = len(panel.regions), np.random.default_rng(self.spec.seed)
        shares = rng.standard_exponential((len(self._ensemble), regions), np.float32)
        if regions > MOST_RESAMPLED:
            shares[:] = 1
        known = {
            member.name: share[None] for member, share in zip(self._ensemble, shares, strict=True)
        }
        return replace(super().training_windows(panel), known=known)

    def log_runs(self, batch: Batch) -> Runs:
        # Calendars are tried one after another on the same past.
        if self._encoded is None or self._encoded[0] is not batch.past:
            encoded = [m.encode(batch, m.treatments(batch)[0]) for m in self._ensemble]
            self._encoded = batch.past, encoded
        paths = [
            member.log_path(encoded, batch)
            for member, encoded in zip(self._ensemble, self._encoded[1], strict=True)
        ]
        return torch.stack(paths, -1).permute(2, 1, 0, 3)

    def _levelled(self, log: Tensor) -> Tensor:
        # What a pulse has removed stays removed.
        return log if self._ensemble[0].config.pulses else levelled(log, self.members[0].horizon)

    def centre(self, batch: Batch) -> Tensor:
        return self._levelled(self.log_runs(batch).mean(-1)).exp()

    def drawn(self, log_ratio: Runs) -> Tensor:
        return self._levelled(log_ratio) @ sent(self._mixing, log_ratio.device)
