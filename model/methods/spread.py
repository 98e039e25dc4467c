"""How far forecasts miss, measured on past windows, and draws that miss as far."""

import numpy as np
import torch
from scipy.signal import lfilter
from scipy.special import ndtri
from torch import Tensor, nn

from model.axes import Draws
from model.response.variety import stratified_normal
from model.series import blocks_of, divide, expected_of, mean_of, weekday_factors
from model.spec import Spec

RECENT_WEEKS = 8
"""Reporting habits are taken from this many of the latest weeks."""
MOST_SD = 1.5
BEYOND = 0.85
"""Past the measured horizon, errors grow as this power of time: a wrong trend persists."""
LEAST_COMMON = 0.4
"""A few months of windows hold too few shared surprises, such as a new wave, to trust less."""


def habits(values: np.ndarray, period: int) -> tuple[np.ndarray, np.ndarray]:
    """Weekday factors from the day after `values` end, and the relative variance of one day."""
    factors = np.roll(weekday_factors(values, period, RECENT_WEEKS), -len(values), axis=0)
    recent = values[-RECENT_WEEKS * period :]
    expected = expected_of(recent, period)
    relative = np.minimum(divide((recent - expected) ** 2, expected**2), 4)
    variance = divide(np.nansum(relative * expected, 0), np.nansum(expected, 0), 0)
    return factors, variance


class Spread(nn.Module):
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

    def noise(self, past: np.ndarray, systems: np.ndarray, days: int) -> Draws:
        """Log factors for the days after `past`. Asking for more days leaves the first alone."""
        spec, (_, regions, outcomes) = self.spec, past.shape
        periods = np.arange(1, self.sd.shape[1] + 1) - 0.5 + 0.5 / spec.period
        ahead = np.arange(1, days + 1) / spec.period
        knots = np.arange(int(np.ceil(ahead[-1])) + 1)
        factors, variance = habits(past, spec.period)
        noise = np.empty((outcomes, days, regions, spec.draws), np.float32)

        def normal(stream: int, *shape: int) -> np.ndarray:
            return stratified_normal(np.random.default_rng([spec.seed, stream]), *shape, spec.draws)

        def drift(stream: int, series: int) -> np.ndarray:
            """Paths of unit variance whose direction changes slowly, one knot a period."""
            return np.asarray(
                lfilter([1], [1, -0.9], normal(stream, len(knots), series) * innovation, axis=0)
            )

        innovation = np.where(knots == 0, 1, np.sqrt(1 - 0.9**2))[:, None, None]
        shared, own = drift(1, systems[-1] + 1)[:, systems], drift(2, regions)
        start = normal(3, regions)
        knot = np.ceil(ahead).astype(int) - 1
        for outcome, (measured, common) in enumerate(
            zip(self.sd.cpu().numpy(), self.common.tolist(), strict=True)
        ):
            sd = np.interp(ahead, periods, measured) * np.maximum(ahead / periods[-1], 1) ** BEYOND
            path = (common**0.5 * shared + (1 - common) ** 0.5 * own).astype(np.float32)
            np.multiply(path[knot], np.minimum(sd, MOST_SD)[:, None, None], out=noise[outcome])
            if spec.period > 1:
                daily = np.log1p(variance[:, outcome, None]).astype(np.float32)
                noise[outcome] += np.sqrt(daily / spec.period) * start - daily / 2
                noise[outcome] += np.sqrt(daily) * normal(4 + outcome, days, regions)
                weekday = factors[np.arange(days) % spec.period, :, outcome, None]
                noise[outcome] += np.log(np.maximum(weekday, 1e-3), dtype=np.float32)
        return noise
