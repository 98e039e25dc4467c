"""The numbers of an answer: all that depends on the model, the data and the digest alone."""

from dataclasses import dataclass, fields

import numpy as np
import safetensors.numpy
from jaxtyping import Float

from model.core.forecaster import Forecaster, Rollout, Totals
from model.scenarios.data.scope import Cover
from model.scenarios.numbers.costs import cost, cost_per_avoided, days_in_force
from model.scenarios.numbers.course import course
from model.scenarios.numbers.draws import Paired, blocks, interval
from model.scenarios.numbers.totals import OVERALL, Measures, summarise
from model.scenarios.resolve import Resolved

IN_CELLS = ("baseline", "scenario", "effect")
BY_DATE = (*IN_CELLS, "cumulative_effect")
BY_REGION = (*IN_CELLS, "relative_effect")


@dataclass(frozen=True, eq=False)
class Trajectories:
    """Intervals of the quantities named above. A relative effect is NaN where it has no meaning.

    What releases before 0.3 stored has none of the fields that have a default.
    """

    cells: Float[np.ndarray, "quantity bound outcome day region"]
    by_date: Float[np.ndarray, "quantity bound outcome day"]
    by_region: Float[np.ndarray, "quantity bound outcome region"]
    measures: Measures
    means: Float[np.ndarray, "quantity outcome day region"] | None = None
    days_in_force: Float[np.ndarray, "bound rule"] | None = None
    share_in_force: Float[np.ndarray, "rule day"] | None = None
    cost: Float[np.ndarray, " bound"] | None = None
    edited_by_date: Float[np.ndarray, "quantity bound outcome day"] | None = None

    @property
    def overall(self) -> Float[np.ndarray, "quantity bound outcome"]:
        return np.stack([self.measures[name] for name in OVERALL])

    def to_bytes(self) -> bytes:
        arrays = {k: v for k, v in vars(self).items() if isinstance(v, np.ndarray)} | self.measures
        return safetensors.numpy.save({k: np.ascontiguousarray(v) for k, v in arrays.items()})

    @classmethod
    def from_bytes(cls, content: bytes) -> "Trajectories":
        arrays = safetensors.numpy.load(content)
        own = {one.name: arrays.pop(one.name) for one in fields(cls) if one.name in arrays}
        return cls(**own, measures=arrays)


def roll_out(resolved: Resolved, forecaster: Forecaster) -> Rollout:
    """The scenario and its baseline, which is the `against` world if there is one."""
    return _paired(resolved, _rollouts(resolved, forecaster))


def _rollouts(resolved: Resolved, forecaster: Forecaster) -> list[Rollout]:
    # Each is solved alone, so that it has the same bits whichever side it stands on.
    history = resolved.record.history
    return [next(forecaster.roll_out(history, [one])) for one in resolved.alternatives]


def _paired(resolved: Resolved, rollouts: list[Rollout]) -> Rollout:
    own, *other = rollouts
    if not other:
        return own
    baseline = other[0].scenario
    differs = np.array(resolved.window.steps) >= resolved.first_changed.min()
    return Rollout(baseline, np.where(differs[:, None, None], own.scenario, baseline))


def compute(resolved: Resolved, forecaster: Forecaster) -> Trajectories:
    rollouts, weights = _rollouts(resolved, forecaster), resolved.scope.over.weights
    rollout, steps = _paired(resolved, rollouts), len(resolved.window.steps)
    counted = _counted(resolved)
    cells, means, dates, by_region, average = [], [], [], Paired.nothing(), np.zeros(1)
    for days, block, scenario in blocks(rollout):
        by_region += block.over_days()
        dates.append(block.over(weights))
        average = average + (counted[days, None] @ block.effect).sum((1, 2), np.float64)
        cells.append(_cells(block, scenario))
        baseline, effect = _mean(block.baseline), _mean(block.effect)
        means.append([baseline, baseline + effect, effect])
    by_date = Paired(
        np.concatenate([part.baseline for part in dates], axis=1),
        np.concatenate([part.effect for part in dates], axis=1),
    )
    running = resolved.record.step_weights(np.arange(1, steps + 1))[..., None]
    by_region *= running[:, -1:]
    totals, edited = _totals(resolved, by_region)
    measures = summarise(totals, forecaster.credited) | course(resolved, by_date)
    if counted.any():
        measures["average_effect"] = interval(average)
        measures["relative_in_edited"] = edited.with_relative()[3]
    spent = cost(resolved, rollouts) if resolved.scope.prices else None
    if spent is not None:
        measures["cost_per_avoided"] = cost_per_avoided(spent, -totals.effect)
    return Trajectories(
        np.concatenate(cells, axis=3),
        _by_date(by_date, running),
        by_region.with_relative(),
        measures,
        np.concatenate(means, axis=2),
        *days_in_force(resolved, rollouts[0]),
        None if spent is None else interval(spent),
        _edited_by_date(resolved, rollout, running),
    )


def _by_date(by_date: Paired, running: np.ndarray) -> np.ndarray:
    """The `BY_DATE` intervals. `running` weighs the steps up to each date."""
    return by_date.intervals(by_date.effect.cumsum(axis=1) * running)


def _edited_by_date(resolved: Resolved, rollout: Rollout, running: np.ndarray) -> np.ndarray | None:
    """Outside epidemics little spills over, so untreated regions would only hide the effect."""
    if resolved.card.dynamics == "contagion" or not resolved.is_partial:
        return None
    weights = Cover(resolved.record, resolved.edited_within).weights
    return _by_date(Paired.of(rollout.baseline, rollout.scenario).over(weights), running)


def _cells(block: Paired, scenario: np.ndarray) -> list[np.ndarray]:
    """The `IN_CELLS` intervals.

    An observed baseline is the same in every draw, and taking it from the scenario's draws keeps
    their order. So only forecast and missing days need the other two sorts.
    """
    before, after = interval(block.baseline[..., :1]), interval(scenario)
    effect = after - before
    if (drawn := (block.baseline != block.baseline[..., :1]).any(axis=-1)).all():
        return [interval(block.baseline), after, interval(block.effect)]
    before[:, drawn] = interval(block.baseline[drawn])
    effect[:, drawn] = interval(block.effect[drawn])
    return [before, after, effect]


def _mean(draws: np.ndarray) -> np.ndarray:
    """As a product, which is several times faster than `mean` on so short an axis."""
    return np.asarray(draws @ np.full(draws.shape[-1], 1 / draws.shape[-1], draws.dtype))


def _totals(resolved: Resolved, by_region: Paired) -> tuple[Totals, Paired]:
    """Over all that the answer covers, and over the edited part of that."""
    weighted = by_region * resolved.scope.over.weights[..., None]
    edited, others = (
        Paired(weighted.baseline[:, where], weighted.effect[:, where]).total(1)
        for where in (resolved.edited, ~resolved.edited)
    )
    return Totals(edited.baseline + others.baseline, edited.effect, others.effect), edited


def _counted(resolved: Resolved) -> Float[np.ndarray, "day region"]:
    """Weights for the plain mean over each edited region's steps, from its own first change."""
    steps = np.array(resolved.window.steps)[:, None]
    counted = (resolved.first_changed <= steps) & resolved.scope.over.flags
    return np.asarray(counted / max(1, counted.sum()), np.float32)
