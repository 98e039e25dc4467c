"""The numbers of an answer: all that depends on the model, the data and the digest alone."""

from dataclasses import dataclass

import numpy as np
import safetensors.numpy
from jaxtyping import Float

from model.forecaster import Forecaster, Rollout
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
    history, start = resolved.record.history, resolved.window.start
    [rollout] = forecaster.roll_out(history, [resolved.calendar()], start)
    return rollout


def compute(resolved: Resolved, forecaster: Forecaster) -> Trajectories:
    cells, dates = [], []
    by_region = Paired.nothing()
    for block, scenario in blocks(roll_out(resolved, forecaster)):
        by_region += block.total(axis=1)
        dates.append(block.total(axis=2))
        cells.append([interval(block.baseline), interval(scenario), interval(block.effect)])
    by_date = Paired(
        np.concatenate([part.baseline for part in dates], axis=1),
        np.concatenate([part.effect for part in dates], axis=1),
    )
    return Trajectories(
        np.concatenate(cells, axis=3),
        np.stack([*by_date.intervals(), interval(by_date.effect.cumsum(axis=1))]),
        np.stack([*by_region.intervals(), by_region.relative_interval()]),
        *summarise(by_region, resolved.edited),
    )


def summarise(by_region: Paired, edited: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The `OVERALL` intervals, and the probability of a decrease."""
    total = by_region.total(axis=1)
    split = [interval(by_region.effect[:, where].sum(axis=1)) for where in (edited, ~edited)]
    overall = np.stack([*total.intervals(), total.relative_interval(), *split])
    return overall, (total.effect < 0).mean(axis=-1)
