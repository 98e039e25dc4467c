"""The terms of TCFimt's objective. Equation numbers are the paper's."""

import torch
from jaxtyping import Float, Int
from torch import Tensor, nn

from model.networks.common.batch import masked_mean
from model.networks.common.layers import reverse_gradient
from model.networks.tcfimt.inputs import Actions, Features

PerOutcome = Float[Tensor, "*period outcome"]


def corrupted(features: Features, flipped: Int[Tensor, "*period"]) -> Features:
    """Equation 4: in each period, one treatment's features are subtracted from one."""
    chosen = nn.functional.one_hot(flipped, features.shape[-2]).bool()
    return torch.where(chosen[..., None, :, None], 1 - features, features)


def balancing(classifiers: nn.Module, representation: Tensor, actions: Actions) -> Tensor:
    """Equation 14, averaged. The classifiers descend it, and the representation climbs it."""
    logits = classifiers(reverse_gradient(representation))
    return nn.functional.binary_cross_entropy_with_logits(logits, actions.clamp(0, 1))


def deviance(log_miss: Tensor) -> Tensor:
    """Equation 15 on the log scale: half the squared miss when that is small.

    Unlike the square, it is least at the outcome's mean and tolerates a zero. It runs straight
    once the outcome is e times its prediction, so that a backlog cannot dominate it.
    """
    bounded = log_miss.clamp(max=1)
    return bounded.exp() * (1 + log_miss - bounded) - log_miss - 1


def outcome_loss(log_miss: Tensor, variance: Tensor, weight: Tensor) -> Tensor:
    """A likelihood, so that what can be predicted closely is not drowned by what cannot.

    Weighting it by the standard deviation keeps the uncertain cases from being ignored.
    """
    surprise = deviance(log_miss) / variance + variance.log() / 2
    return masked_mean(surprise, weight * variance.detach().sqrt())


def contrast(
    medium: PerOutcome,
    observed: PerOutcome,
    factual: PerOutcome,
    counterfactual: PerOutcome,
    temperature: float,
) -> Float[Tensor, "*period"]:
    """Equations 9, 12 and 16: the factual prediction should be the nearer to what was observed.

    This is InfoNCE over the two predictions, with the similarity exp(-distance / temperature).
    The medium Z is normalised, since otherwise its scale alone could lower the loss.
    """
    weight = medium.softmax(-1)
    near, far = ((weight * (guess - observed).abs()).sum(-1) for guess in (factual, counterfactual))
    return nn.functional.softplus((near - far) / temperature)


def rising(progress: float) -> float:
    """The share of their final values that the weights of equation 17 have reached."""
    return float(100 ** (progress - 1))
