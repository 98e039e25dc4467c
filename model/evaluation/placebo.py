"""Refits of the policy response with calendars that cannot have caused anything."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor

from model.core.card import Placebo
from model.core.panel import Panel
from model.core.spec import Spec
from model.effects.contagion.likelihood import Likelihood
from model.effects.contagion.records import records_of, searched
from model.effects.contagion.regression import normal_scales, solve, surprise_weights
from model.effects.contagion.response import Response

LEAD_PERIODS = 3
LEAD_LIMIT = 2.6
"""In standard errors."""
REACTION = 0.2
"""Governments act when outcomes rise, so a positive lead is expected even where the model is
right. On simulated worlds it stays under the limit plus this times the root of the switches."""
SHUFFLED_LIMIT = 2.0
"""The root mean square of shuffled effects, in standard errors, beyond which the check fails."""


def _z_scores(white: Tensor, scales: Tensor, count: int) -> np.ndarray:
    """Of the first `count` coefficients."""
    fitted, root, _ = solve(white, scales)
    errors = torch.cholesky_inverse(root).diagonal().sqrt() * scales
    return (fitted / errors)[:count].numpy()


@torch.no_grad()
def placebos(
    response: Response, panel: Panel, spec: Spec, shuffles: int, tick: Callable[[], None]
) -> list[Placebo]:
    """For a response on the CPU and its daily panel. Lags and noise stay as they were fitted."""
    lead, policies = response.lead, len(spec.policies)
    records = records_of(panel, spec, spec.outcomes[0])
    likelihood = Likelihood(searched(records), response.pairs[:0], None)
    design = likelihood.design(lead)
    real = design.policy_terms[..., :policies]
    rest = design.whiten(design.other_terms, design.common, design.target[..., None])
    scales = normal_scales(np.repeat([0.2, 0.1], [policies, 3]), policies + rest.shape[-1])
    white = torch.cat([design.whiten(real), rest], -1)
    weights = surprise_weights(white, solve(white, scales)[0])
    white, rest = white * weights, rest * weights

    dose, days = likelihood.dose, LEAD_PERIODS * spec.period_days
    earlier = torch.cat([dose[:, days:], dose[:, -1:].expand(-1, days, -1)], 1)
    moved = design.whiten(likelihood.growth_terms(earlier, lead.policy_kernels())) * weights
    leads = [
        _z_scores(torch.cat([column, white], -1), torch.cat([scales[:1], scales]), 1)[0]
        for column in torch.split(moved, 1, -1)
    ]

    switches = dose.diff(dim=1).ne(0).sum((1, 2)).numpy()
    limits = LEAD_LIMIT + REACTION * np.sqrt(switches) * (np.array(leads) > 0)

    # Each region keeps its own calendar and is also dealt another's, which should add nothing.
    rng, shuffled = (
        np.random.default_rng(spec.seed),
        np.zeros((shuffles * (len(real) > 2), policies)),
    )
    for row in shuffled:
        tick()
        order = rng.permutation(len(real))
        dealt = design.whiten(real[np.roll(order, 1)[np.argsort(order)]]) * weights
        row[:] = _z_scores(
            torch.cat([dealt, white], -1), torch.cat([scales[:policies], scales]), policies
        )
    noise = np.sqrt((shuffled**2).sum(0) / max(1, len(shuffled)))
    return [
        Placebo(
            policy=policy,
            estimate=round(estimate, 2),
            lead=round(leads[k], 2),
            lead_limit=round(limits[k], 2),
            shuffled=shuffled[:, k].round(2).tolist(),
            passed=bool(abs(leads[k]) <= limits[k] and noise[k] <= SHUFFLED_LIMIT),
        )
        for k, (policy, estimate) in enumerate(
            zip(spec.policies, _z_scores(white, scales, policies).tolist(), strict=True)
        )
    ]
