"""From an outcome's likelihood to the draws that a response keeps."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from model.core.axes import Calendar
from model.core.spec import Spec
from model.effects.contagion.likelihood import (
    DEPLETION,
    DEPLETION_DAYS,
    FOLLOWING,
    OTHERS,
    REVERSION,
    Design,
    Likelihood,
)
from model.effects.contagion.parameters import Parameters
from model.effects.contagion.prior import FIXED, Prior
from model.effects.contagion.regression import TAIL, surprise_weights
from model.effects.contagion.response import Response
from model.effects.contagion.sampling import representative, sample

SHARED_DOUBT, POLICY_DOUBT = 0.05, 0.03
"""Relative error from the model's form, in all effects together and in each policy's."""
WANING_DOUBT, FEEDBACK_DOUBT = 0.5, 0.2
"""The same for waning, and for depletion and reversion, which stand for all that turns a wave."""


@dataclass(frozen=True, eq=False)
class Chain:
    """Draws, on the first axis. The last two correct the lead outcome's mean, linearised."""

    terms: np.ndarray
    others: np.ndarray
    later: np.ndarray
    """Days added to the lag."""
    imports: np.ndarray
    """The log of a factor on all imports."""


def _corrections(
    likelihood: Likelihood, design: Design, parameters: Parameters, estimate: Tensor, used: Tensor
) -> Tensor:
    """The mean's derivatives by a chain's `later` and `imports`, and by the curvature.

    Growth is convex in log transmission, so any two effects interact by the curvature times both.
    """
    if likelihood.lead:
        return design.target.new_zeros(*design.target.shape, 3)
    policies = len(likelihood.dose)
    growth = estimate[:policies]
    _, level, _, pairs = design.policy_terms.tensor_split([policies * i for i in (1, 2, 3)], -1)
    # Growth that starts a day later leaves the level lower by one day's growth.
    later, curved = -level @ growth, pairs @ (growth[likelihood.pairs].prod(1) * used)
    return torch.stack([later, likelihood.mixing_slope(parameters), curved], -1)


def posterior(
    chunks: Iterator[Likelihood],
    estimate: Tensor,
    prior: Prior,
    parameters: Parameters,
    count: int,
    rng: np.random.Generator,
) -> Chain:
    """`estimate` holds the coefficients that the search for `parameters` ended on."""
    terms, policies = len(prior.scale), parameters.own.shape[1]
    used = torch.from_numpy(prior.active[3 * policies : terms - OTHERS])
    gram = torch.zeros(()).double()
    for likelihood in chunks:
        design = likelihood.design(parameters)
        white = design.whitened()
        slopes = design.whiten(_corrections(likelihood, design, parameters, estimate, used))
        rows = torch.cat([white[..., :terms], slopes, white[..., terms:]], -1)
        rows = (rows * surprise_weights(white, estimate)).flatten(0, 1)
        gram = gram + rows.T @ rows
    # Reweighting overstates what Student's t knows by this factor.
    gram = gram * (TAIL + 1) / (TAIL + 3)
    # The noise that all regions share is integrated out.
    kept, common = [*range(terms + 3), -1], slice(terms + 3, -1)
    shared = gram[common, common] + torch.eye(len(gram) - terms - 4)
    absorbed = gram[kept, common] @ torch.linalg.solve(shared, gram[common, kept])
    reduced = (gram[kept][:, kept] - absorbed).numpy()
    # In an epidemic the curvature is at most the generation time; doses can bend either way.
    curvature, side = (4.0, 1) if likelihood.period > 1 else (1.0, 0)
    widened = prior + Prior.of(np.array([3.0, 1.0, curvature]), FIXED, np.array([0, 0, side]))
    draws = sample(reduced[:-1, :-1], reduced[:-1, -1], widened, count, rng)
    own, others, corrections = np.split(draws, [terms - OTHERS, terms], axis=1)
    products = own[:, likelihood.pairs.numpy()].prod(-1) * used.numpy()
    own[:, own.shape[1] - len(used) :] += corrections[:, 2:] * products
    return Chain(own, others, corrections[:, :1], corrections[:, 1])


def keep_draws(
    response: Response,
    chains: list[Chain],
    calendar: Calendar,
    spec: Spec,
    rng: np.random.Generator,
) -> None:
    """Add the doubt about the model's form, and thin each outcome's chain to the same draws."""
    lead, policies, signs = chains[0], len(spec.policies), response.signs.numpy()
    terms = lead.terms
    growth, level, fatigue, _ = np.split(terms, np.arange(1, 4) * policies, axis=1)
    level -= lead.later * growth * (signs == 0)
    fatigue[:] = np.where(signs * (growth + fatigue) < 0, -growth, fatigue)
    terms[:, : 3 * policies] *= np.tile(np.exp(rng.normal(0, POLICY_DOUBT, growth.shape)), 3)
    terms *= np.exp(rng.normal(0, SHARED_DOUBT, (len(terms), 1)))
    lead.others[:, [DEPLETION, REVERSION]] *= np.exp(rng.normal(0, FEEDBACK_DOUBT, (len(terms), 1)))
    chosen = representative(_usual_effects(response, calendar, chains), spec.draws)
    response.imports.copy_(torch.from_numpy(np.exp(lead.imports[chosen])))
    response.waning.copy_(torch.from_numpy(np.exp(rng.normal(0, WANING_DOUBT, spec.draws))))
    kept = [response.coefficients, *response.direct]
    for chain, coefficients, others in zip(chains, kept, response.others, strict=True):
        coefficients.copy_(torch.from_numpy(chain.terms[chosen].T))
        others.copy_(torch.from_numpy(chain.others[chosen].T))


def _usual_effects(response: Response, calendar: Calendar, chains: list[Chain]) -> np.ndarray:
    """Rough effects of each policy and of all, after some weeks, in its usual company."""
    on = (calendar != 0).reshape(-1, calendar.shape[-1]).astype(np.float32)
    company = on.T @ on / np.maximum(on.sum(0), 1)[:, None]
    policies, (left, right) = len(company), response.pairs.numpy().T
    alone = np.eye(policies)
    paired = alone[left] * company[left, right, None] + alone[right] * company[right, left, None]
    growth, level, fatigue, pairs = np.split(chains[0].terms, np.arange(1, 4) * policies, axis=1)
    rate = growth + 0.4 * fatigue + pairs @ paired
    others = chains[0].others
    effects = []
    for days in (12, 50):
        damping = others[:, REVERSION] + others[:, DEPLETION] * days / (2 * DEPLETION_DAYS)
        effects.append((days * rate + level) * np.exp(-damping * days / 2)[:, None])
    effects += [
        effects[1] * chain.others[:, FOLLOWING, None] + 40 * chain.terms[:, :policies]
        for chain in chains[1:]
    ]
    return np.concatenate([*effects, effects[0].sum(1, keepdims=True)], 1)
