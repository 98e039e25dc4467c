"""The numbers of an answer: all that depends on the model, the data and the digest alone."""

from dataclasses import dataclass

import numpy as np
import safetensors.numpy
from jaxtyping import Float

from model.core.forecaster import Forecaster, Rollout, Totals
from model.scenarios.draws import Paired, blocks, interval
from model.scenarios.resolve import Resolved

IN_CELLS = ("baseline", "scenario", "effect")
BY_DATE = (*IN_CELLS, "cumulative_effect")
BY_REGION = (*IN_CELLS, "relative_effect")
OVERALL = (*BY_REGION, "edited_regions", "spillover")


@dataclass(frozen=True, eq=False)
class Trajectories:
    """Intervals of the quantities named above. A relative effect is NaN where it has no meaning."""

    cells: Float[np.ndarray, "quantity bound outcome day region"]
    by_date: Float[np.ndarray, "quantity bound outcome day"]
    by_region: Float[np.ndarray, "quantity bound outcome region"]
    overall: Float[np.ndarray, "quantity bound outcome"]
    probability_of_decrease: Float[np.ndarray, " outcome"]

    def to_bytes(self) -> bytes:
        return safetensors.numpy.save({k: np.ascontiguousarray(v) for k, v in vars(self).items()})

    @classmethod
    def from_bytes(cls, content: bytes) -> "Trajectories":
        return cls(**safetensors.numpy.load(content))


def roll_out(resolved: Resolved, forecaster: Forecaster) -> Rollout:
    [rollout] = forecaster.roll_out(resolved.record.history, [resolved.alternative])
    return rollout


def compute(resolved: Resolved, forecaster: Forecaster) -> Trajectories:
    cells, dates = [], []
    by_region = Paired.nothing()
    for block, scenario in blocks(roll_out(resolved, forecaster)):
        by_region += block.total(axis=1)
        dates.append(block.total(axis=2))
        before, after = interval(block.baseline), interval(scenario)
        # Taking the same value from every draw keeps their order, which saves a sort.
        observed = block.baseline.shape[-1] == 1
        cells.append([before, after, after - before if observed else interval(block.effect)])
    by_date = Paired(
        np.concatenate([part.baseline for part in dates], axis=1),
        np.concatenate([part.effect for part in dates], axis=1),
    )
    sides = (by_region.effect[:, where].sum(1) for where in (resolved.edited, ~resolved.edited))
    return Trajectories(
        np.concatenate(cells, axis=3),
        np.stack([*by_date.intervals(), interval(by_date.effect.cumsum(axis=1))]),
        np.stack([*by_region.intervals(), by_region.relative_interval()]),
        *summarise(Totals(by_region.baseline.sum(1), *sides)),
    )


def summarise(totals: Totals) -> tuple[np.ndarray, np.ndarray]:
    """The `OVERALL` intervals, and the probability of a decrease."""
    total = Paired(totals.baseline, totals.effect)
    sides = [interval(totals.edited_regions), interval(totals.spillover)]
    overall = np.stack([*total.intervals(), total.relative_interval(), *sides])
    return overall, (total.effect < 0).mean(axis=-1)
