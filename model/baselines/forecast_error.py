"""How far forecasts miss, measured on past windows, and draws that miss as far."""

import numpy as np
import torch
from jaxtyping import Float
from scipy.special import ndtri
from torch import Tensor, nn

from model.compute.device import sent
from model.compute.randomness import stratified_normal
from model.core.axes import Index
from model.core.series import blocks_of, divide, expected_of, fading_sum, mean_of, weekday_factors
from model.core.spec import Spec

RECENT_WEEKS = 8
"""Reporting habits are taken from this many of the latest weeks."""
MOST_SD = 1.5
BEYOND = 0.85
"""Past the measured horizon, errors grow as this power of time: a wrong trend persists."""
LEAST_COMMON = 0.4
"""A few months of windows hold too few shared surprises, such as a new wave, to trust less."""
PERSISTENCE = 0.9
"""The correlation of a drift from one period to the next."""


def habits(values: np.ndarray, period: int) -> tuple[np.ndarray, np.ndarray]:
    """Weekday factors from the day after `values` end, and the relative variance of one day."""
    factors = np.roll(weekday_factors(values, period, RECENT_WEEKS), -len(values), axis=0)
    recent = values[-RECENT_WEEKS * period :]
    expected = expected_of(recent, period)
    relative = np.minimum(divide((recent - expected) ** 2, expected**2), 4)
    variance = divide(np.nansum(relative * expected, 0), np.nansum(expected, 0), 0)
    return factors, variance


class ForecastError(nn.Module):
    """Error in the log of a period's total: a drift that grows with time, plus reporting noise."""

    sd: Tensor
    """[outcome, period ahead]"""
    common: Tensor
    """The share of the drift's variance that the regions of a system have in common."""

    def __init__(self, spec: Spec, periods: int) -> None:
        super().__init__()
        self.spec = spec
        self.register_buffer("sd", torch.zeros(len(spec.outcomes), periods))
        self.register_buffer("common", torch.zeros(len(spec.outcomes)))

    def calibrate(self, windows: list[tuple[np.ndarray, np.ndarray, np.ndarray]]) -> None:
        """From the history, the forecast and the truth of each window, all [day region outcome]."""
        period = self.spec.period
        errors, noise, weights = [], [], []
        for past, guess, truth in windows:
            guess, truth = (
                mean_of(blocks_of(np.where(truth >= 0, x, np.nan), period), 1)
                for x in (guess, truth)
            )
            errors.append(np.log(np.where(truth > 0, divide(truth, guess), np.nan)))
            noise.append(np.broadcast_to(2 * habits(past, period)[1] / period, guess.shape))
            weights.append(np.where(np.isfinite(errors[-1]), np.sqrt(np.sqrt(guess)), 0))
        error, variance, weight = (np.nan_to_num(np.stack(x)) for x in (errors, noise, weights))
        candidates = np.geomspace(0.005, MOST_SD, 80)
        needed = np.sqrt(np.maximum((error / ndtri(0.95)) ** 2 - variance, 0))
        missed = np.stack([(weight * (needed > sd)).sum((0, 2)) for sd in candidates])
        wide = missed > 0.1 * weight.sum((0, 2))
        sd = np.maximum.accumulate(candidates[np.minimum(wide.sum(0), len(candidates) - 1)])
        bounded = np.clip(error, -3 * sd[:, None], 3 * sd[:, None])
        together = divide((weight * bounded).sum(2), weight.sum(2), 0) ** 2
        each = divide((weight * bounded**2).sum(2), weight.sum(2), 0)
        common = np.clip(divide(together.sum((0, 1)), each.sum((0, 1)), 0), LEAST_COMMON, 0.9)
        self.sd.copy_(torch.from_numpy(sd.T))
        self.common.copy_(torch.from_numpy(common))

    def noise(
        self, past: np.ndarray, systems: Index, days: int
    ) -> Float[Tensor, "outcome day region draw"]:
        """Log factors for the days after `past`. Asking for more days leaves the first alone."""
        period, noise = self.spec.period, self._reporting(past, days)
        ahead = np.arange(1, days + 1) / period
        periods = np.arange(1, self.sd.shape[1] + 1) - 0.5 + 0.5 / period
        measured = np.stack([np.interp(ahead, periods, sd) for sd in self.sd.cpu().numpy()])
        sd = np.minimum(measured * np.maximum(ahead / periods[-1], 1) ** BEYOND, MOST_SD)
        blocks = torch.split(noise, period, 1)
        sds = torch.split(self._sent(sd[..., None, None]), period, 1)
        shared = self._drift(1, len(blocks), systems[-1] + 1)
        own = self._drift(2, len(blocks), len(systems))
        common, system = self.common[:, None, None, None], sent(systems, self.sd.device)
        for block, size, together, alone in zip(blocks, sds, shared, own, strict=True):
            block.addcmul_(common.sqrt() * together[system] + (1 - common).sqrt() * alone, size)
        return noise

    def _drift(self, stream: int, periods: int, series: int) -> Float[Tensor, "period series draw"]:
        """Paths of unit variance whose direction changes slowly."""
        shocks = self._normal(stream, periods, series)
        shocks[1:] *= (1 - PERSISTENCE**2) ** 0.5
        return self._sent(fading_sum(shocks, PERSISTENCE))

    def _reporting(self, past: np.ndarray, days: int) -> Float[Tensor, "outcome day region draw"]:
        """The weekday pattern, each day's noise, and what that noise hid of the latest level."""
        period, (_, regions, outcomes) = self.spec.period, past.shape
        if period == 1:
            return self.sd.new_zeros(outcomes, days, regions, self.spec.draws)
        factors, relative = habits(past, period)
        variance = np.log1p(relative)
        offset = np.log(np.maximum(factors, 1e-3))[np.arange(days) % period] - variance / 2
        noise = self.sd.new_empty(outcomes, days, regions, self.spec.draws)
        for stream, daily in enumerate(noise, 4):
            daily.copy_(self._sent(self._normal(stream, days, regions)))
        noise += self._sent(self._normal(3, regions)) / period**0.5
        noise *= self._sent(np.sqrt(variance).T[:, None, :, None])
        return noise.add_(self._sent(offset.transpose(2, 0, 1)[..., None]))

    def _normal(self, stream: int, *shape: int) -> np.ndarray:
        rng = np.random.default_rng([self.spec.seed, stream])
        return stratified_normal(rng, *shape, self.spec.draws)

    def _sent(self, values: np.ndarray) -> Tensor:
        return sent(values.astype(np.float32, copy=False), self.sd.device)
