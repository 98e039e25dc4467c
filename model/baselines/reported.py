"""The record as a baseline: what was reported, and draws of what was not."""

import numpy as np
import torch
from jaxtyping import Float
from torch import Tensor

from model.compute.device import sent
from model.compute.randomness import stratified_normal
from model.core.axes import Index, Values
from model.core.gaps import filled
from model.core.panel import Panel
from model.core.series import divide, expected_of, known_neighbours, mean_of
from model.core.spec import Spec

PATTERNS = 251
"""Gaps share so many patterns of draws, which bounds the memory. A prime spreads them evenly."""
MOST_LOG_SD = 1.0
"""However long a gap, its level is taken to be known within a factor of five."""


def _typical_change(values: Values, period: int, relative: np.ndarray) -> np.ndarray:
    """By region and outcome: the standard deviation of a change over one period."""
    change = mean_of(np.abs(values[period:] - values[:-period]), 0) * (np.pi / 2) ** 0.5
    return np.nan_to_num(np.where(relative, divide(change, mean_of(np.abs(values), 0)), change))


class Reported:
    """A missing value errs as a random walk from the reports around it. A gap errs as one."""

    def __init__(
        self,
        history: Panel,
        spec: Spec,
        ceiling: Float[np.ndarray, "outcome region"],
        device: torch.device,
    ) -> None:
        values = history.series(spec.outcomes)
        self._device, self._draws = device, spec.draws
        self._relative = np.array([outcome.link == "log" for outcome in spec.outcome_types])
        self._whole = (
            filled(values, spec.period, signed=~self._relative)
            if spec.doubts_gaps
            else expected_of(values, spec.period).astype(np.float32)
        )
        self._ceiling = ceiling.T
        self._whole = np.where(np.isnan(values), np.minimum(self._whole, self._ceiling), values)
        self._silent = np.isnan(values[-spec.period :]).all(0).T[:, None, :, None]
        self.values: Float[Tensor, "outcome day region 1"] = sent(
            self._whole.transpose(2, 0, 1)[..., None], device
        )
        self._missing = np.isnan(values)
        self._incomplete = np.asarray(self._missing.any((1, 2)) & spec.doubts_gaps)
        if self._incomplete.any():
            before, after = known_neighbours(~self._missing)
            day = np.arange(len(values))[:, None, None]
            periods = np.minimum(abs(day - before), abs(after - day)) / spec.period
            # Half of the variance of a change is one report's own noise.
            sd = _typical_change(values, spec.period, self._relative) * np.sqrt((1 + periods) / 2)
            self._sd = np.where(self._relative, np.minimum(sd, MOST_LOG_SD), sd).astype(np.float32)
            series = np.arange(values[0].size).reshape(values.shape[1:])
            self._pattern = ((before + 37 * series) % PATTERNS).astype(np.uint8)
            self._normal = stratified_normal(np.random.default_rng(spec.seed), PATTERNS, spec.draws)

    def _errors(self, days: Index) -> tuple[tuple[Index, ...], Float[np.ndarray, "cell draw"]]:
        """The missing cells, as places in `days`, regions and outcomes, and their draws' errors."""
        place, region, outcome = np.nonzero(self._missing[days])
        cell = (days[place], region, outcome)
        errors = self._sd[cell][:, None] * self._normal[self._pattern[cell]]
        relative = self._relative[outcome]
        errors[relative] = np.expm1(errors[relative]) * self._whole[cell][relative, None]
        room = self._ceiling[region, outcome] - self._whole[cell]
        # Short of it by the rounding of a sum.
        return (place, region, outcome), np.minimum(errors, 0.999 * room[:, None])

    def at(self, days: Index) -> Float[Tensor, "outcome day region draw"]:
        values = self.values.index_select(1, sent(days, self._device))
        if not self._incomplete[days].any():
            return values
        (place, region, outcome), errors = self._errors(days)
        row = (outcome * len(days) + place) * values.shape[2] + region
        values = values.repeat(1, 1, 1, self._draws)
        values.view(-1, self._draws).index_add_(0, *(sent(x, self._device) for x in (row, errors)))
        return values

    def unknown_start(self) -> Float[Tensor, "outcome 1 region draw"] | float:
        """Factors on a forecast, for series whose last period went unreported."""
        if not self._silent.any():
            return 1
        estimate = self.values[:, -1:]
        silent = sent(self._silent, self._device) & (estimate > 0)
        return (self.at(np.array([len(self._whole) - 1])) / estimate).where(silent, 1)

    def sums(
        self, weights: Float[np.ndarray, "outcome region"]
    ) -> Float[np.ndarray, "day outcome draw"]:
        sums = (self._whole * weights.T).sum(1)[..., None].repeat(self._draws, -1)
        for day in np.flatnonzero(self._incomplete):
            (_, region, outcome), errors = self._errors(np.array([day]))
            np.add.at(sums[day], outcome, errors * weights[outcome, region, None])
        return np.asarray(sums)
