"""Refits of the growth terms with calendars that cannot have caused anything."""

from collections.abc import Callable
from functools import partial

import numpy as np
import torch
from torch import Tensor

from model.core.card import Placebo
from model.effects.contagion.fitting.design import Columns, Design
from model.effects.contagion.fitting.likelihood import Likelihood, some_regions
from model.effects.contagion.fitting.regressions import SEARCHED_CELLS, Primary
from model.effects.contagion.mechanism.hyperparameters import policy_kernels
from model.effects.contagion.mechanism.terms import GROWTH
from model.effects.inference.ridge import Marginal

EARLIER_PERIODS = 3
"""The pre-trend test moves a policy this much earlier, which is past the error in any date."""
PRE_TREND_LIMIT = 2.6
"""In standard errors: one in a hundred by chance."""
REACTION = 0.2
"""Governments act when outcomes rise, so a positive pre-trend is expected even where the model is
right. On simulated worlds it stays under the limit plus this times the root of the switches."""
SHUFFLED_LIMIT = 2.0
"""The root mean square of shuffled effects, in standard errors, beyond which the check fails."""
FEWEST_SHUFFLED = 3
"""With two regions, the other's calendar is all but the opposite of one's own."""
SHUFFLES_AT_ONCE = 20
FLAT = 10 * GROWTH.scale
"""A prior so wide that an estimate borrows nothing from other policies."""


class Refits:
    """Lags and noise stay as they were fitted."""

    def __init__(self, primary: Primary) -> None:
        self._primary, self._values = primary, primary.fitted.values
        self._regions = some_regions(primary.sources, SEARCHED_CELLS)

    def _growth(self, design: Design, day: np.ndarray, regions: np.ndarray) -> Tensor:
        levels = design.sources.treatments.levels(day, regions)[:, None].double()
        matrices = design.lag_matrices(policy_kernels(self._values)[:-1])
        return design.block_means(matrices, levels.cumsum(2))

    def _earlier(self, design: Design, columns: Columns) -> Columns:
        day = design.day + EARLIER_PERIODS * design.period
        return {"placebo": self._growth(design, day, design.regions)}

    def _dealt(self, orders: list[np.ndarray], design: Design, columns: Columns) -> Columns:
        """Each region is dealt the calendar of the one before it in each order."""
        place = np.searchsorted(self._regions, design.regions)
        dealt = (self._regions[np.roll(order, 1)[np.argsort(order)][place]] for order in orders)
        return {"placebo": torch.cat([self._growth(design, design.day, r) for r in dealt], -1)}

    def _estimates(
        self, likelihood: Likelihood, name: str, groups: int
    ) -> tuple[np.ndarray, np.ndarray]:
        """Of a block, in so many equal parts that are each fitted alone beside the real terms."""
        wide = self._primary.stand_ins(self._values) | {
            "growth": FLAT,
            "level": 0,
            "fatigue": 0,
            "pairs": 0,
        }
        scales, gram = likelihood.scales(wide | {name: 0}), likelihood.grams()[0][0]
        tested, found = torch.arange(len(scales))[likelihood.places[name]], []
        for columns in tested.chunk(groups):
            kept = torch.cat([columns, scales.nonzero()[:, 0], torch.tensor([-1])])
            fitted = Marginal.of(
                gram[kept][:, kept], scales.index_fill(0, columns, FLAT)[kept[:-1]]
            )
            found.append(
                torch.stack([fitted.mean(scales.new_ones(1)), fitted.sd])[:, : len(columns)]
            )
        mean, sd = torch.cat(found, 1).numpy()
        return mean, sd

    def run(
        self, shuffles: int, switches: np.ndarray, tick: Callable[[], None]
    ) -> tuple[list[Placebo], np.ndarray]:
        """With the standard error of each policy's growth term, from its own record alone."""
        spec, likelihood = self._primary.mechanism.spec, self._primary.likelihood
        policies, rng = len(spec.policies), np.random.default_rng(spec.seed)
        moved = likelihood(self._earlier, SEARCHED_CELLS)
        estimate, error = self._estimates(moved, "growth", 1)
        trend = np.divide(*self._estimates(moved, "placebo", policies))
        limit = PRE_TREND_LIMIT + REACTION * np.sqrt(switches[self._regions].sum(0)) * (trend > 0)
        shuffled = np.zeros((shuffles * (len(self._regions) >= FEWEST_SHUFFLED), policies))
        for first in range(0, len(shuffled), SHUFFLES_AT_ONCE):
            tick()
            rows = shuffled[first : first + SHUFFLES_AT_ONCE]
            orders = [rng.permutation(len(self._regions)) for _ in rows]
            dealt = likelihood(partial(self._dealt, orders), SEARCHED_CELLS)
            rows[:] = np.divide(*self._estimates(dealt, "placebo", len(rows))).reshape(rows.shape)
        found = []
        for k, policy in enumerate(spec.policies):
            passed: bool | None = bool(abs(trend[k]) <= limit[k])
            if passed:
                passed = (
                    bool(np.mean(shuffled[:, k] ** 2) <= SHUFFLED_LIMIT**2)
                    if len(shuffled)
                    else None
                )
            found.append(
                Placebo(
                    policy=policy,
                    estimate=round(estimate[k] / error[k], 2),
                    lead=round(trend[k], 2),
                    lead_limit=round(limit[k], 2),
                    shuffled=shuffled[:, k].round(2).tolist(),
                    passed=passed,
                )
            )
        return found, error
