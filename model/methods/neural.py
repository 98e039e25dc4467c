"""A method whose effects are differences between two runs of its networks."""

from collections.abc import Sequence

import torch
from jaxtyping import Float
from torch import Tensor

from model.axes import Calendar
from model.data.panel import Panel
from model.learning.windows import Windows
from model.methods.base import Context, Method
from model.networks.batch import Network
from model.spec import Spec


class Neural(Method):
    """Draws are members times `samples` initial states, repeated to fill the draw axis."""

    def __init__(self, spec: Spec, members: Sequence[Network], samples: int, floor: float) -> None:
        """`floor`, as a share of a region's recent level, is added to both sides of a ratio."""
        super().__init__(spec, members, members[0].horizon)
        self.samples, self.floor = samples, floor

    def training_windows(self, panel: Panel) -> Windows:
        return Windows.of(panel, self.spec, self.members[0])

    def _paths(
        self, history: Panel, calendar: Calendar, origin: int, sampled: bool
    ) -> Float[Tensor, "outcome day region draw"]:
        windows = self.training_windows(history).under(calendar)
        batch = windows.at(origin, len(calendar) - origin)
        paths = [
            member.predict(batch, torch.Generator().manual_seed(sample) if sampled else None)
            for member in self.members
            for sample in range(self.samples if sampled else 1)
        ]
        level = batch.past[..., : len(self.outcomes)].clamp(min=0).nanmean(1, keepdim=True)
        floor = (self.floor * level.nan_to_num() + 1e-30)[..., None]
        return (torch.stack(paths, -1).clamp(min=0) + floor).permute(2, 1, 0, 3)

    def forecast(self, context: Context, steps: int) -> Tensor:
        history = context.history
        paths = self._paths(history, history.held(history.steps + steps), history.steps, False)
        return paths.mean(-1).permute(1, 2, 0)

    def log_ratio(
        self, context: Context, baseline: Calendar, edited: Calendar, first: int
    ) -> Tensor:
        history = context.history
        origin = min(first, history.steps)
        if (key := (origin, len(baseline))) not in context.kept:
            context.kept[key] = self._paths(history, baseline, origin, True).log()
        ratio: Tensor = self._paths(history, edited, origin, True).log() - context.kept[key]
        draws = torch.arange(self.spec.draws, device=ratio.device) % ratio.shape[-1]
        return ratio[:, first - origin :].clamp(-60, 60)[..., draws]
