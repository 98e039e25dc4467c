"""TCFimt's contrastive loss with each reading of the paper undone in turn."""

from collections.abc import Callable

from torch import Tensor
from torch.nn.functional import softplus

from model.networks.tcfimt.losses import contrast

Contrast = Callable[[Tensor, Tensor, Tensor, Tensor, float], Tensor]


def _variant(loss: Callable[[Tensor, Tensor, float], Tensor], normalised: bool = True) -> Contrast:
    """From a loss on the factual and the counterfactual distance, and the temperature."""

    def varied(medium, observed, factual, counterfactual, temperature):
        weight = medium.softmax(-1) if normalised else medium.abs()
        near, far = ((weight * (x - observed).abs()).sum(-1) for x in (factual, counterfactual))
        return loss(near + 1e-6, far + 1e-6, temperature)

    return varied


def _own_anchor(medium, observed, factual, counterfactual, temperature):
    return contrast(medium, factual, factual, counterfactual, temperature)


STRONG = {"contrast_weight": 10}
"""As heavy as the outcome loss, so that the differences show."""

ABLATIONS: dict[str, tuple[dict[str, float], Contrast]] = {
    "As shipped": ({}, contrast),
    "No balancing and no contrast": ({"balance_weight": 0, "contrast_weight": 0}, contrast),
    "Heavy balancing": ({"balance_weight": 10}, contrast),
    "Heavy contrast, with every reading": (STRONG, contrast),
    "... but (9) anchored on its own prediction": (STRONG, _own_anchor),
    "... but (12) a distance used as a similarity": (
        STRONG,
        _variant(lambda near, far, _: -(near / (near + far)).log()),
    ),
    "... but (16) unbounded": (STRONG, _variant(lambda near, far, t: (near - far) / t)),
    "... but Z not normalised": (
        STRONG,
        _variant(lambda near, far, t: softplus((near - far) / t), normalised=False),
    ),
    "... but (12) and (16) as printed": (
        STRONG,
        _variant(lambda near, far, _: -(near / far).log(), normalised=False),
    ),
}
