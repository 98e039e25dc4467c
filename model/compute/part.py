"""What a baseline and an effect model have in common."""

from abc import ABC, abstractmethod
from typing import Generic, TypeVar

import torch
from cachetools import LRUCache
from torch import Tensor, nn

from model.core.panel import Panel
from model.core.spec import Spec

KEPT_HISTORIES = 4
"""Enough for a few callers who each ask about another `as_of`."""

View = TypeVar("View")


class Part(nn.Module, ABC, Generic[View]):
    """Its `state_dict` is all that a fit learns. Its view of a history is worked out once."""

    _here: Tensor

    def __init__(self, spec: Spec) -> None:
        super().__init__()
        self.spec = spec
        self.register_buffer("_here", torch.zeros(0), persistent=False)
        self._views: LRUCache[Panel, View] = LRUCache(KEPT_HISTORIES)

    @property
    def device(self) -> torch.device:
        return self._here.device

    @abstractmethod
    def _view(self, history: Panel) -> View:
        """All the work that depends on the history, and that no edit changes."""

    def given(self, history: Panel) -> View:
        if history not in self._views:
            self._views[history] = self._view(history)
        return self._views[history]

    def forget(self) -> None:
        self._views.clear()


class Named(nn.Module):
    """Tensors that are stored by name, so that no order gives them their meaning."""

    def __init__(self, tensors: dict[str, Tensor]) -> None:
        super().__init__()
        for name, tensor in tensors.items():
            self.register_buffer(name, tensor)

    def __getitem__(self, name: str) -> Tensor:
        tensor = self._buffers[name]
        assert tensor is not None
        return tensor

    def as_dict(self) -> dict[str, Tensor]:
        return dict(self.named_buffers())
