"""Building a method from its spec."""

import torch

from model.compute.device import best_device
from model.core.spec import Spec
from model.methods.base import Method
from model.methods.cagode import Responsive
from model.methods.neural import Sampled
from model.methods.tcfimt import Recurrent
from model.networks.cagode.config import config_of
from model.networks.cagode.network import CagOde
from model.networks.cagode.z_scale import ZScale


def _paper(spec: Spec) -> Method:
    config = config_of(spec)
    members = [CagOde(spec, config, ZScale(spec, config.softened)) for _ in range(config.members)]
    return Sampled(spec, members, samples=2 if spec.quick else 4)


_BUILDERS = {"cagode": Responsive, "cagode-paper": _paper, "tcfimt": Recurrent}


def build(spec: Spec) -> Method:
    """An untrained method with seeded weights, on the GPU when there is one."""
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(spec.seed)
        method = _BUILDERS[spec.method](spec)
    return method.to(best_device()).eval()
