"""TCFimt as a method: an ensemble whose members each weigh the regions differently."""

from dataclasses import replace

import numpy as np
import torch
from jaxtyping import Float
from scipy.special import ndtri, stdtrit
from torch import Tensor

from model.axes import Calendar
from model.data.panel import Panel
from model.learning.windows import Windows
from model.methods.base import Context, Method
from model.networks.tcfimt import Tcfimt
from model.networks.tcfimt_config import config_of
from model.response.variety import stratified_normal
from model.spec import Spec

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


class Recurrent(Method):
    def __init__(self, spec: Spec) -> None:
        config = config_of(spec)
        self._ensemble = [Tcfimt(spec, config, f"share {n}") for n in range(config.members)]
        super().__init__(spec, self._ensemble, self._ensemble[0].horizon)
        self._mixing = torch.from_numpy(mixing(config.members, spec.draws, spec.seed))

    def training_windows(self, panel: Panel) -> Windows:
        """With a Bayesian bootstrap over regions, so that members differ as samples would."""
        regions, rng = len(panel.regions), np.random.default_rng(self.spec.seed)
        shares = rng.standard_exponential((len(self._ensemble), regions), np.float32)
        if regions > MOST_RESAMPLED:
            shares[:] = 1
        known = {
            member.name: np.broadcast_to(share, (panel.steps, regions))
            for member, share in zip(self._ensemble, shares, strict=True)
        }
        return replace(Windows.of(panel, self.spec, self.members[0]), known=known)

    def _log_paths(
        self, context: Context, calendar: Calendar, origin: int
    ) -> Float[Tensor, "outcome day region member"]:
        windows = Windows.of(context.history, self.spec, self.members[0]).under(calendar)
        batch = windows.at(origin, len(calendar) - origin)
        if origin not in context.kept:
            context.kept[origin] = [m.encode(batch, m.treatments(batch)[0]) for m in self._ensemble]
        paths = [
            member.log_path(encoded, batch)
            for member, encoded in zip(self._ensemble, context.kept[origin], strict=True)
        ]
        return torch.stack(paths, -1).permute(2, 1, 0, 3)

    def _levelled(self, log: Tensor) -> Tensor:
        # What a pulse has removed stays removed.
        return log if self._ensemble[0].config.pulses else levelled(log, self.horizon)

    def forecast(self, context: Context, steps: int) -> Tensor:
        history = context.history
        paths = self._log_paths(context, history.held(history.steps + steps), history.steps)
        return self._levelled(paths.mean(-1)).exp().permute(1, 2, 0)

    def log_ratio(
        self, context: Context, baseline: Calendar, edited: Calendar, first: int
    ) -> Tensor:
        origin = min(first, context.history.steps)
        if (key := (origin, len(baseline))) not in context.kept:
            context.kept[key] = self._log_paths(context, baseline, origin)
        ratio: Tensor = self._log_paths(context, edited, origin) - context.kept[key]
        ratio = self._levelled(ratio[:, first - origin :])
        return (ratio @ self._mixing.to(ratio)).clamp_(-60, 60)
