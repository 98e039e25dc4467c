"""What every network reads, and what it must offer the training loop."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import torch
from jaxtyping import Bool, Float, Int
from torch import Tensor, nn


@dataclass(frozen=True, eq=False)
class Batch:
    """Windows side by side as one graph. A node is one region in one window.

    Time runs over `history` observed days and then the days to predict. Values are in the
    dataset's own units, and NaN where missing or outside the panel.
    """

    past: Float[Tensor, "node history column"]
    """The outcomes, then the covariates."""
    future: Float[Tensor, "node horizon outcome"]
    dose: Float[Tensor, "node time policy"]
    age: Int[Tensor, "node time policy"]
    size: Float[Tensor, " node"]
    traits: Float[Tensor, "node trait"]
    window: Int[Tensor, " node"]
    neighbours: Int[Tensor, "node slot"]
    used: Bool[Tensor, "node slot"]
    past_flows: Float[Tensor, "node history slot"]
    future_flows: Float[Tensor, "node horizon slot"]
    known: dict[str, Float[Tensor, "node time"]] = field(default_factory=dict)
    """Series that the method has worked out beforehand."""

    @property
    def history(self) -> int:
        return self.past.shape[1]

    @property
    def horizon(self) -> int:
        return self.future.shape[1]

    @cached_property
    def windows(self) -> int:
        return int(self.window[-1]) + 1

    def window_mean(self, values: Tensor, weight: Tensor) -> Tensor:
        """For each node, the weighted mean of `values` over the nodes of its window."""
        weight = weight.expand_as(values)
        top, bottom = (
            part.new_zeros(self.windows, *part.shape[1:]).index_add(0, self.window, part)
            for part in (values * weight, weight)
        )
        return (top / bottom.clamp(min=1e-12))[self.window]


@dataclass(frozen=True)
class Schedule:
    steps: int
    """The most optimiser steps; early stopping may take fewer."""
    learning_rate: float
    nodes: int
    """About how many nodes a batch holds."""
    weight_decay: float = 0.01
    stride: int = 1
    """Days between the origins of sliding windows."""


class Network(nn.Module, ABC):
    """All randomness comes from the generator that is passed in, which lives on the CPU."""

    config: Any
    """A dataclass of settings."""
    history: int
    horizon: int
    """Days that training predicts. `predict` must also go further."""
    strongest: int | None
    """Incoming edges a region; None for all pairs, 0 for none."""
    schedule: Schedule

    @abstractmethod
    def prepare(self, sample: Batch) -> None:
        """Set buffers, such as scales, from many training windows before the first step."""

    def settle(self, sample: Batch) -> None:
        """Refit buffers that are solved for rather than stepped, before and after the steps."""

    @abstractmethod
    def loss(self, batch: Batch, progress: float, generator: torch.Generator) -> Tensor:
        """The training objective. `progress` rises from 0 to 1."""

    @abstractmethod
    def error(self, batch: Batch) -> Tensor:
        """The forecast error alone, for early stopping."""

    @abstractmethod
    def predict(
        self, batch: Batch, generator: torch.Generator | None
    ) -> Float[Tensor, "node horizon outcome"]:
        """Outcomes in their own units: one sample, or without a generator the central one.

        No day may depend on a later day's dose, or on how many days are asked for.
        """


def masked_mean(errors: Tensor, weight: Tensor) -> Tensor:
    weight = weight.expand_as(errors)
    return (errors * weight).sum() / weight.sum().clamp(min=1e-12)
