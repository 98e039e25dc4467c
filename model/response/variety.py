"""How much more or less than usual each region responds, judged from its own history."""

from copy import deepcopy

import numpy as np
import torch
from jaxtyping import Float
from scipy.special import ndtri
from torch import Tensor

from model.data.panel import Panel
from model.response.likelihood import Likelihood
from model.response.records import in_chunks, records_of
from model.response.response import Response
from model.spec import Spec


def stratified_normal(rng: np.random.Generator, *shape: int) -> np.ndarray:
    """Normal draws on the last axis that hold every quantile once, in random order."""
    quantiles = ndtri((np.arange(shape[-1]) + 0.5) / shape[-1]).astype(np.float32)
    return rng.permuted(np.broadcast_to(quantiles, shape), axis=-1)


def variety_of(response: Response, panel: Panel, spec: Spec) -> Float[Tensor, "region policy draw"]:
    """Posterior draws of what each region of a daily panel adds to each policy's growth term."""
    device, response = response.signs.device, deepcopy(response).cpu()
    lead = response.lead
    records = records_of(panel, spec.outcomes[0], spec.outcomes[0], spec.period_days)
    spread, policies = lead.of_policies("variety"), len(spec.policies)
    terms, others = response.coefficients.mean(-1).double(), response.others[0].mean(-1).double()
    parts = []
    for chunk in in_chunks(records):
        design = Likelihood(chunk, response.pairs, None).design(lead)
        residual = design.target - design.policy_terms @ terms - design.other_terms @ others
        varied = design.policy_terms[..., :policies] * spread
        parts.append(design.whiten(varied, design.common, residual[..., None]))
    varied, common, residual = torch.cat(parts).tensor_split([policies, -1], -1)
    rows = common.flatten(0, 1)
    precision = rows.T @ rows + torch.eye(rows.shape[1])
    shared = torch.linalg.solve(precision, rows.T @ residual.flatten(0, 1))
    mean = varied.mT @ (residual - common @ shared)
    root = torch.linalg.cholesky(torch.eye(policies) * (1 + 1e-6) - varied.mT @ varied)
    noise = stratified_normal(np.random.default_rng(spec.seed), *mean.shape[:2], spec.draws)
    variety = spread[:, None].float() * (mean.float() + root.float() @ torch.from_numpy(noise))
    # No region turns a declared direction round, even once the effect has worn off.
    growth, _, fatigue = response.coefficients[: 3 * policies].unflatten(0, (3, policies))
    signs = response.signs[:, None]
    weakest = torch.minimum(signs * growth, signs * (growth + fatigue))
    return torch.where(signs * variety < -weakest, -signs * weakest, variety).to(device)
