"""Building a method from its spec."""

import torch

from model.baselines.structural import Structural
from model.compute.device import best_device
from model.core.spec import Spec
from model.effects.persistence.model import Persistence
from model.methods.method import Method


def _composed(spec: Spec) -> Method:
    if spec.dynamics == "persistence":
        levels = Persistence(spec)
        return Method(Structural(spec, levels), levels)
    # Importing torch-geometric takes longer than a whole training on a yearly panel.
    from model.methods.networks import BUILDERS

    return BUILDERS[spec.method](spec)


def build(spec: Spec) -> Method:
    """An untrained method with seeded weights, on the GPU when there is one."""
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(spec.seed)
        method = _composed(spec)
    return method.to(best_device()).eval()
