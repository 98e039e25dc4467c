"""A baseline without contagion: what all regions share and each one's own noise, carried forward.

Both are forecast by the effect model's filter, from the record less the policies' effects. Those
are then added back, and go on building or fading with the policies held.
"""

from collections.abc import Callable

import numpy as np
import torch
from jaxtyping import Float
from torch import Tensor

from model.baselines.base import Baseline, Forecast, Predict
from model.compute.device import sent
from model.compute.randomness import stratified_normal
from model.compute.run import Run
from model.core.panel import Panel
from model.core.spec import Spec
from model.effects.persistence.errors import CENTRE, TOLD
from model.effects.persistence.model import Persistence
from model.effects.persistence.noise import UNKNOWN, Columns, Filter
from model.effects.persistence.record import Fitted, Record
from model.effects.persistence.solving import MOST_LOG_RATIO, Levels

SEARCH_STEPS = 10
"""Of L-BFGS, from the prior's centre or the effect model's noise."""
WIDENED = 1.15 / TOLD**0.5
"""A scale that was fitted with heavy tails is below the standard deviation, and the noise's
parameters are themselves in doubt."""


def _parts(levels: Levels, outcome: int) -> list[Record]:
    """The regions' own series, with no factors or controls, and the one that they share."""
    record = levels.record(outcome)
    none = np.zeros(record.target.shape)
    own = record.without_factors().given(Fitted(record.fitted.effects, none, none[..., None]))
    if len(none) == 1:
        return [own]
    shared = np.where(own.errors.seen.any(0), own.shared, np.nan)[None]
    return [own, Record.of(shared, False, own.errors.season, levels.unit(outcome))]


def _ahead(record: Record, steps: int, normal: Callable[[], np.ndarray] | None) -> Columns:
    """[region, step, draw], before sampling noise. Without `normal`, the one central path."""
    errors, residual = record.errors, record.residual
    extra = np.pad(np.where(errors.seen, errors.sampling, UNKNOWN), ((0, 0), (0, steps)))
    longer = Filter(errors.noise, errors.season, extra)
    past = np.pad(errors.filter.whiten(residual), ((0, 0), (0, steps)))
    centre = longer.colour(past[..., None])[:, -steps:] + residual[:, :1, None]
    if normal is None:
        return np.asarray(centre)
    shocks = np.stack([normal() for _ in range(steps)], 1)
    return np.asarray(centre + WIDENED * errors.scale[:, None, None] * longer.colour(shocks))


class Projection(Forecast):
    def __init__(self, history: Panel, baseline: "Structural") -> None:
        super().__init__(history, baseline.spec, baseline.device, history.grid.window)
        self._levels, self._noise = baseline.levels(history), baseline.noise.cpu().numpy()

    def _paths(self, steps: int, drawn: bool) -> Float[np.ndarray, "outcome day region draw"]:
        history, spec, paths = self.history, self.spec, []
        held = history.held(history.steps + steps)
        effects = self._levels.difference(np.zeros_like(held), held, history.steps - 1)
        for place, effect in enumerate(effects if drawn else effects.mean(-1, keepdims=True)):
            own, *shared = parts = _parts(self._levels, place)

            def normal(purpose: int, count: int, place: int = place) -> Callable[[], np.ndarray]:
                # A stream for each purpose, step by step, so that a longer forecast begins alike.
                rng = np.random.default_rng([spec.seed, place, purpose])
                return lambda: stratified_normal(rng, count, spec.draws)

            path = own.fitted.effects[:, -1, None, None] + (effect[1:] - effect[0]).swapaxes(0, 1)
            for number, part in enumerate(parts):
                shocks = normal(number, len(part.target)) if drawn else None
                path = path + _ahead(part.at(self._noise[place, number]).rescaled(), steps, shocks)
            if own.expected is not None:
                last = np.log(own.expected[:, -1, None, None])
                path = np.exp(np.clip(path, last - MOST_LOG_RATIO, last + MOST_LOG_RATIO))
                if drawn:
                    counting = normal(len(shared) + 1, len(path))
                    path *= _counted(own, np.stack([counting() for _ in range(steps)], 1))
            elif not spec.outcome_types[place].signed:
                path = np.maximum(path, 0)
            paths.append(path.swapaxes(0, 1))
        return np.stack(paths).astype(np.float32)

    def _central(self, steps: int) -> Float[Tensor, "day region outcome"]:
        return sent(self._paths(steps, False)[..., 0].transpose(1, 2, 0), self.device)

    def _draws(self, steps: int) -> Float[Tensor, "outcome day region draw"]:
        return sent(self._paths(steps, True), self.device)


def _counted(record: Record, normal: Columns) -> Columns:
    """Sampling noise as a factor: gamma with a mean of 1 (Wilson and Hilferty, 1931)."""
    errors = record.errors
    # Past a variance of 4 the approximation fails, and nearly every count is zero anyway.
    variance = np.minimum(errors.sampling[:, -1] * errors.scale**2 / TOLD, 4)[:, None, None]
    return np.asarray(np.maximum(1 - variance / 9 + normal * np.sqrt(variance) / 3, 0) ** 3)


class Structural(Baseline):
    noise: Float[Tensor, "outcome part parameter"]

    def __init__(self, spec: Spec, effects: Persistence) -> None:
        super().__init__(spec)
        self.levels = effects.levels
        self.register_buffer("noise", torch.tensor(CENTRE).repeat(len(spec.outcomes), 2, 1))

    def fit(self, panel: Panel, run: Run, warm: bool, predict: Predict) -> None:
        for place in range(len(self.spec.outcomes)):
            for number, part in enumerate(_parts(self.levels(panel), place)):
                found = part.searched(part.errors.factors, SEARCH_STEPS, run.tick)
                self.noise[place, number] = torch.from_numpy(found.errors.point)

    def _view(self, history: Panel) -> Forecast:
        return Projection(history, self)
