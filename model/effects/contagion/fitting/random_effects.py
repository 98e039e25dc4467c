"""How much more or less than usual each region responds, judged from its own history."""

import numpy as np
import torch
from jaxtyping import Float
from torch import Tensor

from model.compute.randomness import stratified_normal
from model.effects.contagion.fitting.design import Columns, Design, Sources
from model.effects.contagion.fitting.likelihood import Likelihood, designs
from model.effects.contagion.mechanism.fitted import Mechanism
from model.effects.contagion.mechanism.hyperparameters import policy_kernels
from model.effects.contagion.mechanism.terms import GROWTH, SHARED, pressure
from model.effects.inference.ridge import cholesky

WILD = 4
"""Standard deviations. A larger innovation is an outlier, and no sign of how a region responds."""


def _uncorrelated(noise: Tensor, own: Float[Tensor, "term policy draw"], weight: Tensor) -> Tensor:
    """The same noise without chance correlations, among the regions that weigh most in a total
    and with each policy's own terms. They would add to the Monte Carlo error of an interval."""
    draws = noise.shape[-1]
    largest = weight.argsort(descending=True, stable=True)[: draws // 2]
    columns = torch.cat([torch.ones_like(own[:1]), own, noise[largest]]).permute(1, 2, 0)
    basis, triangle = torch.linalg.qr(columns)
    basis = basis * triangle.diagonal(dim1=1, dim2=2).sign()[:, None]
    return noise.index_copy(0, largest, basis[..., 1 + len(own) :].permute(2, 0, 1) * draws**0.5)


def random_effects_of(
    mechanism: Mechanism, sources: Sources
) -> Float[Tensor, "region policy draw"]:
    """Posterior draws of what each region adds to each policy's growth term."""
    spec, fitted = mechanism.spec, mechanism.primary
    values, policies = fitted.values, len(spec.policies)
    spread, kernels = values["policy_random_effects"], policy_kernels(values)
    means = {name: draws.mean(-1) for name, draws in fitted.draws.as_dict().items()}
    terms = [term for term in fitted.terms() if term is not SHARED]

    def explain(design: Design) -> tuple[Tensor, Columns]:
        doses = design.doses(values["fatigue_days"].float())
        rows = {t: t.rows(means[t.name][:, None, None, None], doses, policies) for t in terms}
        rate, level = pressure(doses, rows)
        series = rate.cumsum(1).add_(level)[:, None]
        explained = design.block_means(design.lag_matrices(kernels), series).sum(-1)
        imported, slopes = design.feedback(values)
        del slopes["imports"], slopes["seeding"]
        for name, columns in (slopes | design.background()).items():
            explained = explained + columns @ means[name].double()
        varied = design.terms([GROWTH], kernels, doses.fatigue_days)["growth"] * spread
        return design.log - imported - explained, {"own": varied, "random_effects": varied}

    likelihood, identity = Likelihood(designs(sources), values, explain), torch.eye(policies)
    precision, shift = identity.double(), torch.zeros(()).double()
    innovations = likelihood.innovations(spread.new_zeros(policies))
    for stretch, left in zip(likelihood.stretches, innovations, strict=True):
        weight = (WILD / left.abs()).clamp(max=1).square()
        own, left = likelihood.column(stretch, "own") * weight[..., None], left * weight
        # Each stretch gives a posterior from the same prior, which is counted once.
        known = torch.linalg.inv(identity * (1 + 1e-6) - own.mT @ own)
        precision, shift = precision + known - identity, shift + known @ (own.mT @ left[..., None])
    covariance = torch.linalg.inv(precision)
    drawn = stratified_normal(np.random.default_rng(spec.seed), len(shift), policies, spec.draws)
    growth, _, fatigue = own_terms = torch.stack(
        [fitted.draws[name] for name in ("growth", "level", "fatigue")]
    )
    noise = _uncorrelated(torch.from_numpy(drawn), own_terms, sources.records.log.exp().mean(1))
    drawn_effects = (covariance @ shift).float() + cholesky(covariance).float() @ noise
    effects = spread[:, None].float() * drawn_effects
    # No region turns a declared direction round, even once the effect has worn off.
    signs = torch.from_numpy(spec.signs).float()[:, None]
    weakest = torch.minimum(signs * growth, signs * (growth + fatigue))
    return torch.where(signs * effects < -weakest, -signs * weakest, effects)
