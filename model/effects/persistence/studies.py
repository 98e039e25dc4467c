"""Event studies, placebo regions and a difference in differences, for one policy and outcome."""

from functools import cached_property

import numpy as np
from scipy.special import ndtri

from model.core.series import divide, mean_of
from model.core.study import EventStep, PlaceboRegion
from model.effects.persistence.design import FREE
from model.effects.persistence.measures import Measured, by_region, mean_where, two_way
from model.effects.persistence.solving import Levels

MOST_PLACEBOS = 199
"""Enough for a p-value of 0.005."""
FEWEST_PLACEBOS = 4
"""Fewer regions' gaps give no measure of chance."""
LEAD = 0.3
"""The share of the default window before adoption that the pre-trend test looks at."""


class Case:
    """The policy is measured against each region's lowest level of it, which is mostly zero."""

    def __init__(self, levels: Levels, policy: int, outcome: int, shift: np.ndarray) -> None:
        """`shift` is [step, region, draw]: the model's effect on the link's scale."""
        self._design, self._policy = levels.design, policy
        self._record, self._kind = levels.record(outcome), levels.spec.outcome_types[outcome].kind
        self._unit, self._shift = levels.unit(outcome), shift.swapaxes(0, 1)
        self.relative = self._record.expected is not None
        dose = self._dose = levels.design.above_lowest(policy)
        self.on = (self._dose > 0) & self._record.errors.seen
        self.switchers = np.flatnonzero(self.on.any(1))
        self.others = np.flatnonzero(~self._dose.any(1) & self._record.errors.seen.any(1))
        rises = np.diff(dose, prepend=dose[:, :1]) > 0
        self._adopters = np.flatnonzero(rises.any(1) & self.on.any(1))
        self._starts = rises.argmax(1)[self._adopters]
        self._effect = self._shift.mean(-1)
        self._gaps = self._record.residual + self._effect

    def _shown(self, effect: np.ndarray) -> np.ndarray:
        return np.expm1(effect) if self.relative else effect

    def estimate(self) -> list[float]:
        """The median, 5% and 95% quantiles of the mean effect, in the outcome's unit."""
        effect = self._shift[self.on].astype(np.float64)
        if self.relative:
            effect = -np.expm1(-effect) * self._record.values[self.on][:, None]
        return [float(x) for x in np.quantile(effect.mean(0), [0.5, 0.05, 0.95])]

    def difference_in_differences(self) -> float | None:
        values, panel = self._record.values, self._design.panel
        # Totals of regions that differ in size are compared as shares of each one's mean.
        totals = self.relative and self._kind != "rate"
        size = mean_of(values, 1)[:, None] if totals else np.ones((len(values), 1))
        doses = self._design.spec.relative(panel.calendar).swapaxes(0, 1)
        slope = two_way(divide(values, size), doses)[self._policy]
        return None if np.isnan(slope) else float(slope * (self._dose * size)[self.on].mean())

    def _measured(self, regions: np.ndarray, dates_of: np.ndarray) -> Measured:
        columns = self._unit * self._design.rough(self._policy)[dates_of]
        wanted = mean_where(columns, self._dose[dates_of] > 0)
        return by_region(self._record, regions, self._gaps[regions], columns, wanted)

    @cached_property
    def z(self) -> float:
        return self._measured(self.switchers, self.switchers).pooled

    @cached_property
    def placebos(self) -> list[PlaceboRegion]:
        if len(self.others) < FEWEST_PLACEBOS or not len(self.switchers):
            return []
        regions = self.others[:: -(-len(self.others) // MOST_PLACEBOS)]
        effects, scores = self._measured(regions, np.resize(self.switchers, len(regions)))
        return [
            PlaceboRegion(region=self._design.panel.regions[region], effect=effect, z=round(z, 2))
            for region, effect, z in zip(regions, self._shown(effects), scores, strict=True)
        ]

    @property
    def p_value(self) -> float | None:
        beyond = sum(abs(one.z) >= abs(round(self.z, 2)) for one in self.placebos)
        return (1 + beyond) / (1 + len(self.placebos)) if self.placebos else None

    def lead(self) -> float:
        """A drift in the last steps before adoption, in standard errors."""
        steps, length = self._gaps.shape[1], round(LEAD * self._design.basis.window)
        drift = np.clip((np.arange(steps) + 1 - self._starts[:, None]) / length + 1, 0, 1)
        rough = self._design.rough(self._policy)[self._adopters]
        columns = self._unit * np.concatenate([FREE * drift[..., None], rough], -1)
        wanted = np.eye(1, columns.shape[-1]).repeat(len(columns), 0)
        gaps = self._gaps[self._adopters]
        return by_region(self._record, self._adopters, gaps, columns, wanted).pooled

    def event_study(self) -> list[EventStep]:
        """Empty unless some region stands as a comparison. An adopter drops out at its repeal."""
        record, regions, starts = self._record, self._adopters, self._starts[:, None]
        if not len(regions) or (self._dose == self._dose[0]).all():
            return []
        steps, window = self._gaps.shape[1], self._design.basis.window
        since = np.arange(-window, 2 * window)
        step = np.clip(starts + since, 0, steps - 1)
        cells, before = (regions[:, None], step), (regions[:, None], starts - 1)
        lasting = np.logical_and.accumulate((self._dose[cells] > 0) | (since < 0), 1)
        counted = (step == starts + since) & lasting & record.errors.seen[cells]

        def mean(series: np.ndarray) -> np.ndarray:
            return mean_of(np.where(counted, series[cells] - series[before], np.nan), 0)

        # How far regions stray over the same steps, where no effect is involved or none is left.
        enough = len(self.others) >= FEWEST_PLACEBOS
        peers = (self.others if enough else np.arange(len(self._gaps)))[:MOST_PLACEBOS]
        calm = (
            record.residual[peers] / (record.errors.scale * np.sqrt(1 - record.share))[peers, None]
        )
        dates, date = np.unique(starts, return_inverse=True)
        strays = calm[:, np.clip(dates[:, None] + since, 0, steps - 1)] - calm[:, dates - 1, None]
        variance = (strays**2).mean(0)[date.ravel()] * record.errors.scale[regions, None] ** 2
        count = counted.sum(0)
        # The comparison has noise of its own, which counts for more as it has fewer regions.
        widened = 1 / max(1 - record.share[regions].sum(), 0.5)
        margin = ndtri(0.95) * divide(np.sqrt(widened * (variance * counted).sum(0)), count)
        gap, model = mean(self._gaps), mean(self._effect) * (since >= 0)
        rows = self._shown(np.stack([gap, gap - margin, gap + margin, model], 1)).tolist()
        return [
            EventStep(step=at, regions=many, gap=row[0], lower=row[1], upper=row[2], model=row[3])
            for at, many, row in zip(since.tolist(), count.tolist(), rows, strict=True)
            if many
        ]
