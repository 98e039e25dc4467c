"""Methods whose effects are differences between two runs of their networks."""

from abc import abstractmethod
from collections.abc import Sequence

import torch
from cachetools import LRUCache
from jaxtyping import Float
from torch import Tensor

from model.compute.stack import Stack
from model.core.forecaster import Alternative
from model.core.panel import Panel
from model.core.spec import Spec
from model.methods.base import Method
from model.methods.outlook import Outlook, Solved
from model.networks.common.batch import Batch, Network
from model.networks.common.windows import Windows

MOST_LOG_RATIO = 60

Runs = Float[Tensor, "outcome day region run"]
"""Of each member, or each of its samples."""


class Differenced(Method):
    def __init__(self, spec: Spec, members: Sequence[Network]) -> None:
        super().__init__(spec, members, members[0].horizon)

    def training_windows(self, panel: Panel) -> Windows:
        return Windows.of(panel, self.spec, self.members[0])

    def new_outlook(self, history: Panel) -> Outlook:
        return _Differences(self, history)

    @abstractmethod
    def centre(self, batch: Batch) -> Float[Tensor, "outcome day region"]: ...

    @abstractmethod
    def log_runs(self, batch: Batch) -> Runs: ...

    @abstractmethod
    def drawn(self, log_ratio: Runs) -> Float[Tensor, "outcome day region draw"]: ...


class _Differences(Outlook):
    def __init__(self, method: Differenced, history: Panel) -> None:
        super().__init__(history, method.spread, method.horizon)
        self._method, self._windows = method, Windows.of(history, method.spec, method.members[0])
        self._held: LRUCache[tuple[int, int], tuple[Batch, Runs]] = LRUCache(16)

    def _batch(self, origin: int, stop: int) -> Batch:
        batch = self._windows.at(origin, stop - origin)
        return self._windows.under(batch, self.history.held(stop))

    def forecast(self, steps: int) -> Tensor:
        origin = self.history.steps
        return self._method.centre(self._batch(origin, origin + steps)).permute(1, 2, 0)

    def _one(self, alternative: Alternative) -> Float[Tensor, "outcome day region draw"]:
        method, origin = self._method, min(alternative.first, self.history.steps)
        if (key := (origin, alternative.stop)) not in self._held:
            batch = self._batch(*key)
            self._held[key] = batch, method.log_runs(batch)
        batch, held = self._held[key]
        edited = method.log_runs(self._windows.under(batch, alternative.calendar(self.history)))
        return method.drawn((edited - held)[:, alternative.first - origin :])

    def log_ratio(self, stack: Stack) -> Solved:
        shape = (len(self.spec.outcomes), stack.days, len(stack), len(self.history.regions))
        ratio = torch.zeros(*shape, self.spec.draws, device=self.device)
        for place, alternative in enumerate(stack.alternatives):
            if days := alternative.stop - alternative.first:
                ratio[:, :days, place] = self._one(alternative)
        return ratio.clamp_(-MOST_LOG_RATIO, MOST_LOG_RATIO)


class Sampled(Differenced):
    """Draws are members times `samples` initial states, repeated to fill the draw axis."""

    FLOOR = 0.02
    """This share of a region's recent level is added to both sides of a ratio."""

    def __init__(self, spec: Spec, members: Sequence[Network], samples: int) -> None:
        super().__init__(spec, members)
        self._samples = samples

    def _runs(self, batch: Batch, seeds: Sequence[int | None]) -> Runs:
        paths = [
            member.predict(batch, None if seed is None else torch.Generator().manual_seed(seed))
            for member in self.members
            for seed in seeds
        ]
        level = batch.past[..., : len(self.outcomes)].clamp(min=0).nanmean(1, keepdim=True)
        floor = (self.FLOOR * level.nan_to_num() + 1e-30)[..., None]
        return (torch.stack(paths, -1).clamp(min=0) + floor).permute(2, 1, 0, 3)

    def centre(self, batch: Batch) -> Tensor:
        return self._runs(batch, [None]).mean(-1)

    def log_runs(self, batch: Batch) -> Runs:
        return self._runs(batch, range(self._samples)).log()

    def drawn(self, log_ratio: Runs) -> Tensor:
        draws = torch.arange(self.spec.draws, device=log_ratio.device)
        return log_ratio[..., draws % log_ratio.shape[-1]]
