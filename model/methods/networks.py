"""The methods that have networks, each as a baseline and an effect model."""

from collections.abc import Callable

from model.baselines.growth.baseline import GrowthBaseline
from model.baselines.networks import EnsembleBaseline
from model.core.spec import Spec
from model.effects.contagion.model import Contagion
from model.effects.differences import Differences
from model.methods.method import Method
from model.networks.cagode.config import config_of
from model.networks.cagode.network import CagOde
from model.networks.cagode.z_scale import ZScale
from model.networks.common.ensemble import Ensemble, Sampled
from model.networks.tcfimt.ensemble import Recurrent

ERROR_SHARES = {"cagode-paper": 1.0, "tcfimt": 0.5}
"""See `Differences`. With these, about nine intervals in ten hold the truth on the simulated
epidemics that were kept for development."""


def differenced(ensemble: Ensemble) -> Method:
    share = ERROR_SHARES.get(ensemble.spec.method, 0)
    return Method(EnsembleBaseline(ensemble), Differences(ensemble, share))


def _cagode(spec: Spec) -> Method:
    effects = Contagion(spec)
    return Method(GrowthBaseline(effects), effects)


def _paper(spec: Spec) -> Method:
    config = config_of(spec)
    members = [CagOde(spec, config, ZScale(spec, config.softened)) for _ in range(config.members)]
    return differenced(Sampled(spec, members, samples=2 if spec.quick else 4))


BUILDERS: dict[str, Callable[[Spec], Method]] = {
    "cagode": _cagode,
    "cagode-paper": _paper,
    "tcfimt": lambda spec: differenced(Recurrent(spec)),
}
