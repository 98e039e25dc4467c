"""How much more or less than usual each region responds, judged from its own history."""

from copy import deepcopy

import numpy as np
import torch
from jaxtyping import Float
from torch import Tensor

from model.compute.randomness import stratified_normal
from model.core.panel import Panel
from model.core.spec import Spec
from model.effects.contagion.likelihood import Likelihood
from model.effects.contagion.records import in_chunks, records_of
from model.effects.contagion.regression import cholesky
from model.effects.contagion.response import Response


def _uncorrelated(noise: Tensor, response: Response, weight: Tensor) -> Tensor:
    """The same noise without chance correlations, among the regions that weigh most in a total
    and with each policy's own terms. They would add to the Monte Carlo error of an interval."""
    _, policies, draws = noise.shape
    largest = weight.argsort(descending=True, stable=True)[: draws // 2]
    own = response.coefficients[: 3 * policies].reshape(3, policies, draws)
    columns = torch.cat([torch.ones_like(own[:1]), own, noise[largest]]).permute(1, 2, 0)
    basis, triangle = torch.linalg.qr(columns)
    basis = basis * triangle.diagonal(dim1=1, dim2=2).sign()[:, None]
    return noise.index_copy(0, largest, basis[..., 4:].permute(2, 0, 1) * draws**0.5)


def variety_of(response: Response, panel: Panel, spec: Spec) -> Float[Tensor, "region policy draw"]:
    """Posterior draws of what each region of a daily panel adds to each policy's growth term."""
    device, response = response.signs.device, deepcopy(response).cpu()
    lead = response.lead
    records = records_of(panel, spec, spec.outcomes[0])
    spread, policies = lead.of_policies("variety"), len(spec.policies)
    terms, others = response.coefficients.mean(-1).double(), response.others[0].mean(-1).double()
    parts = []
    for chunk in in_chunks(records):
        # The pairs are taken off as one term, which costs far less than a column for each.
        likelihood = Likelihood(chunk, response.pairs[:0], None)
        design = likelihood.design(lead)
        paired = likelihood.growth_terms(
            response.together(likelihood.dose)[None], lead.kernel()[None]
        )
        explained = design.policy_terms @ terms[: 3 * policies] + design.other_terms @ others
        residual = design.target - explained - paired[..., 0]
        varied = design.policy_terms[..., :policies] * spread
        parts.append(design.whiten(varied, design.common, residual[..., None]))
    varied, common, residual = torch.cat(parts).tensor_split([policies, -1], -1)
    rows = common.flatten(0, 1)
    precision = rows.T @ rows + torch.eye(rows.shape[1])
    shared = torch.linalg.solve(precision, rows.T @ residual.flatten(0, 1))
    mean = varied.mT @ (residual - common @ shared)
    root = cholesky(torch.eye(policies) * (1 + 1e-6) - varied.mT @ varied)
    drawn = stratified_normal(np.random.default_rng(spec.seed), *mean.shape[:2], spec.draws)
    noise = _uncorrelated(torch.from_numpy(drawn), response, records.log.exp().mean(1))
    variety = spread[:, None].float() * (mean.float() + root.float() @ noise)
    # No region turns a declared direction round, even once the effect has worn off.
    growth, _, fatigue = response.coefficients[: 3 * policies].reshape(3, policies, -1)
    signs = response.signs[:, None]
    weakest = torch.minimum(signs * growth, signs * (growth + fatigue))
    return torch.where(signs * variety < -weakest, -signs * weakest, variety).to(device)
