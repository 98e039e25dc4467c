"""Building a method from its spec."""

from collections.abc import Callable
from functools import cache

import torch

from model.baselines.structural import Structural
from model.compute.device import best_device
from model.core.imports import importing
from model.core.spec import Spec
from model.effects.persistence.model import Persistence
from model.methods.method import Method


@cache
def _with_networks() -> dict[str, Callable[[Spec], Method]]:
    """Importing torch-geometric takes longer than a whole training on a yearly panel."""
    with importing():
        from model.methods.networks import BUILDERS
    return BUILDERS


def _composed(spec: Spec) -> Method:
    if spec.dynamics == "persistence":
        levels = Persistence(spec)
        return Method(Structural(spec, levels), levels)
    return _with_networks()[spec.method](spec)


def build(spec: Spec) -> Method:
    """An untrained method with seeded weights, on the GPU when there is one."""
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(spec.seed)
        method = _composed(spec)
    return method.to(best_device()).eval()
