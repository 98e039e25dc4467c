"""Networks that are run under a whole calendar, and so give both a forecast and effects."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import torch
from jaxtyping import Float
from torch import Tensor

from model.core.panel import Panel
from model.core.spec import Spec
from model.networks.common.batch import Batch, Network
from model.networks.common.windows import Windows

Runs = Float[Tensor, "outcome day region run"]
"""Of each member, or each of its samples."""


class Ensemble(ABC):
    def __init__(self, spec: Spec, members: Sequence[Network]) -> None:
        self.spec, self.members = spec, tuple(members)

    def training_windows(self, panel: Panel) -> Windows:
        return Windows.of(panel, self.spec, self.members[0])

    @abstractmethod
    def centre(self, batch: Batch) -> Float[Tensor, "outcome day region"]: ...

    @abstractmethod
    def log_runs(self, batch: Batch) -> Runs: ...

    @abstractmethod
    def drawn(self, log_ratio: Runs) -> Float[Tensor, "outcome day region draw"]: ...


class Sampled(Ensemble):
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
        level = batch.past[..., : len(self.spec.outcomes)].clamp(min=0).nanmean(1, keepdim=True)
        floor = (self.FLOOR * level.nan_to_num() + 1e-30)[..., None]
        return (torch.stack(paths, -1).clamp(min=0) + floor).permute(2, 1, 0, 3)

    def centre(self, batch: Batch) -> Tensor:
        return self._runs(batch, [None]).mean(-1)

    def log_runs(self, batch: Batch) -> Runs:
        return self._runs(batch, range(self._samples)).log()

    def drawn(self, log_ratio: Runs) -> Tensor:
        draws = torch.arange(self.spec.draws, device=log_ratio.device)
        return log_ratio[..., draws % log_ratio.shape[-1]]
