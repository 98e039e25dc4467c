"""Fitting a response: parameters by marginal likelihood, then the posterior of its terms."""

from collections.abc import Callable, Iterator

import numpy as np
import torch
from torch import Tensor

from model.axes import Calendar
from model.data.panel import Panel
from model.errors import InvalidInput, NonFinite
from model.response.likelihood import DEPLETION, DEPLETION_DAYS, FOLLOWING, REVERSION, Likelihood
from model.response.parameters import Parameters
from model.response.records import Records, records_of
from model.response.response import Response
from model.response.sampling import FIXED, POOLED, Prior, representative, sample
from model.response.terms import best_pairs
from model.spec import Spec

TAIL = 5
"""Degrees of freedom of a block's surprise."""
SEARCHED_CELLS = 250_000
"""Regions times blocks squared that the search for parameters reads. The posterior reads all."""
SHARED_DOUBT, POLICY_DOUBT = 0.05, 0.03
"""Relative error from the model's form, in all effects together and in each policy's."""


def fit_response(response: Response, panel: Panel, spec: Spec, tick: Callable[[], None]) -> None:
    """Fit to a daily panel, starting from the parameters that `response` holds."""
    rng = np.random.default_rng(spec.seed)
    pairs, supported = best_pairs(panel.calendar)
    response.pairs.copy_(torch.from_numpy(pairs))
    chains = []
    for position, outcome in enumerate(spec.outcomes):
        records = records_of(panel, outcome, spec.outcomes[0], spec.period_days)
        parameters, lead = response.parameters_of(position), response.lead if position else None
        _set_units(parameters, records, outcome)
        prior = _prior(response, supported, follows=position > 0)
        used = response.pairs[:0] if position else response.pairs
        likelihood = Likelihood(searched(records), used, lead)
        estimate = _search(likelihood, parameters, prior, 6 if spec.quick else 25, tick)
        chunks = (Likelihood(part, used, lead) for part in in_chunks(records))
        count = max(400 if spec.quick else 3000, spec.draws)
        chains.append(_posterior(chunks, estimate, prior, parameters, count, rng))
    _keep_draws(response, chains, panel.calendar, spec, rng)


def in_chunks(records: Records) -> Iterator[Records]:
    step = max(1, SEARCHED_CELLS // records.log.shape[1] ** 2)
    return (records.take(slice(i, i + step)) for i in range(0, len(records.log), step))


def searched(records: Records) -> Records:
    """Evenly spaced regions, among those that have data."""
    usable = records.seen.any(1).nonzero()[:, 0]
    count = min(len(usable), max(8, SEARCHED_CELLS // records.log.shape[1] ** 2))
    return records.take(usable[torch.linspace(0, len(usable) - 1, count).long()])


def _set_units(parameters: Parameters, records: Records, outcome: str) -> None:
    if not records.seen.any():
        message = f"{outcome!r} has no positive values to learn from. Choose other outcomes."
        raise InvalidInput(message, "outcomes", outcome)
    parameters.typical.copy_(records.log[records.seen].median().exp())
    per_head = records.log - records.size.log()[:, None]
    parameters.typical_rate.copy_(per_head[records.seen].median().exp())


def _prior(response: Response, supported: np.ndarray, follows: bool) -> Prior:
    """Over the policy terms and then the other terms. A scale near zero leaves a term out."""
    signs = response.signs.numpy()
    # A declared direction holds only if no other term can overturn it.
    free = np.where(signs == 0, 1, 1e-6)
    paired = np.where(supported, free[response.pairs.numpy()].min(1, initial=1), 1e-6)
    one = np.ones(1)
    runs: list[tuple[np.ndarray, int, np.ndarray | int]]
    if follows:
        runs = [(0.001 * free, 0, 0), (0.02 * free, 1, 0)]
        runs += [(0.1 * one, FIXED, 0), (one, FIXED, 0), (1e-6 * one, FIXED, 0)]
    else:
        runs = [(np.full(len(signs), 0.02), POOLED, signs), (0.02 * free, 0, 0)]
        runs += [(np.full(len(signs), 0.003), 1, 0), (0.002 * paired, 2, 0)]
        runs += [(0.1 * one, FIXED, 0), (0.02 * one, FIXED, 1), (0.002 * one, 3, 1)]
    scale, kind, sign = (
        np.concatenate([np.broadcast_to(run[part], run[0].shape) for run in runs])
        for part in range(3)
    )
    return Prior(scale, kind, sign)


def normal_scales(given: np.ndarray | Tensor, columns: int) -> Tensor:
    """Prior scales for all of a design's columns but the target. Shared noise comes scaled."""
    scale = torch.as_tensor(given)
    return torch.cat([scale, scale.new_ones(columns - 1 - len(scale))])


def _stand_in(prior: Prior, parameters: Parameters, columns: int) -> Tensor:
    """Normal priors of learned size, which stand in for `prior` during the search."""
    scale = torch.from_numpy(prior.scale)
    learned = {POOLED: "growth_size", 0: "level_size", 1: "fatigue_size", 2: "pair_size"}
    if POOLED in prior.kind:
        for kind, name in learned.items():
            terms = torch.from_numpy((prior.kind == kind) & (prior.scale > 1e-7))
            scale = torch.where(terms, parameters[name], scale)
    return normal_scales(scale, columns)


def solve(white: Tensor, scales: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """Ridge regression of the last column: coefficients, precision factor and sum of squares."""
    rows = white.flatten(0, -2)
    gram = rows.T @ rows
    root = torch.linalg.cholesky(gram[:-1, :-1] * scales[:, None] * scales + torch.eye(len(scales)))
    shift = (gram[:-1, -1] * scales)[:, None]
    fitted = torch.cholesky_solve(shift, root)
    return fitted[:, 0] * scales, root, gram[-1, -1] - (fitted * shift).sum()


def surprise_weights(white: Tensor, coefficients: Tensor) -> Tensor:
    """Square roots of the weights that give surprises the tails of Student's t."""
    surprise = white[..., -1] - white[..., :-1] @ coefficients
    return ((TAIL + 1) / (TAIL + surprise**2)).sqrt()[..., None]


def _search(
    likelihood: Likelihood,
    parameters: Parameters,
    prior: Prior,
    steps: int,
    tick: Callable[[], None],
) -> Tensor:
    """Move the parameters to their most probable values, and give the coefficients there."""
    weights = torch.ones(())
    blocks = float(likelihood.records.seen.sum())

    def cost() -> Tensor:
        tick()
        parameters.zero_grad()
        design = likelihood.design(parameters)
        white = design.whitened()
        _, root, squares = solve(white * weights, _stand_in(prior, parameters, white.shape[-1]))
        volume = design.factor.diagonal(dim1=1, dim2=2).log().sum() + root.diagonal().log().sum()
        total = (squares / 2 + volume + parameters.penalty()) / blocks**0.5
        total.backward()
        return total

    parameters.requires_grad_(True)
    try:
        for iterations in (steps // 2, steps):
            search = torch.optim.LBFGS(
                parameters.parameters(), max_iter=iterations, line_search_fn="strong_wolfe"
            )
            search.step(cost)
            with torch.no_grad():
                white = likelihood.design(parameters).whitened()
                scales = _stand_in(prior, parameters, white.shape[-1])
                weights = surprise_weights(white, estimate := solve(white * weights, scales)[0])
    except torch.linalg.LinAlgError as error:
        raise NonFinite("The fit diverged. Check the outcomes for impossible values.") from error
    finally:
        parameters.requires_grad_(False)
    return estimate


def _posterior(
    chunks: Iterator[Likelihood],
    estimate: Tensor,
    prior: Prior,
    parameters: Parameters,
    count: int,
    rng: np.random.Generator,
) -> np.ndarray:
    """Draws of the terms and then of two corrections: to the lag in days, and to log imports."""
    terms, policies = len(prior.scale), parameters.own.shape[1]
    gram = torch.zeros(()).double()
    for likelihood in chunks:
        design = likelihood.design(parameters)
        white = design.whitened()
        # Growth that starts a day later leaves the level lower by one day's growth.
        later = -design.policy_terms[..., policies : 2 * policies] @ estimate[:policies]
        slopes = torch.stack([later, likelihood.mixing_slope(parameters)], -1)
        slopes = design.whiten(slopes * (likelihood.lead is None))
        rows = torch.cat([white[..., :terms], slopes, white[..., terms:]], -1)
        rows = (rows * surprise_weights(white, estimate)).flatten(0, 1)
        gram = gram + rows.T @ rows
    # Reweighting overstates what Student's t knows by this factor.
    kept, common = [*range(terms + 2), -1], slice(terms + 2, -1)
    gram = gram * (TAIL + 1) / (TAIL + 3)
    shared = gram[common, common] + torch.eye(len(gram) - terms - 3)
    reduced = gram[kept][:, kept] - gram[kept, common] @ torch.linalg.solve(
        shared, gram[common, kept]
    )
    widened = Prior(
        np.append(prior.scale, [3.0, 1.0]),
        np.append(prior.kind, [FIXED, FIXED]),
        np.append(prior.sign, [0, 0]),
    )
    return sample(reduced[:-1, :-1].numpy(), reduced[:-1, -1].numpy(), widened, count, rng)


def _keep_draws(
    response: Response,
    chains: list[np.ndarray],
    calendar: Calendar,
    spec: Spec,
    rng: np.random.Generator,
) -> None:
    policies, count = len(spec.policies), len(chains[0])
    terms, later, imports = chains[0][:, :-5].copy(), chains[0][:, -2:-1], chains[0][:, -1]
    growth, level, fatigue = (terms[:, i * policies : (i + 1) * policies] for i in range(3))
    signs = response.signs.numpy()
    level -= later * growth * (signs == 0)
    fatigue[:] = np.where(signs * (growth + fatigue) < 0, -growth, fatigue)
    doubt = np.exp(POLICY_DOUBT * rng.standard_normal((count, policies)))
    terms[:, : 3 * policies] *= np.tile(doubt, 3)
    terms *= np.exp(SHARED_DOUBT * rng.standard_normal((count, 1)))
    chosen = representative(_usual_effects(response, calendar, terms, chains), spec.draws)
    response.coefficients.copy_(torch.from_numpy(terms[chosen].T))
    response.imports.copy_(torch.from_numpy(np.exp(imports[chosen])))
    for position, chain in enumerate(chains):
        response.others[position] = torch.from_numpy(chain[chosen, -5:-2].T)
        if position:
            response.direct[position - 1] = torch.from_numpy(chain[chosen, :-5].T)


def _usual_effects(
    response: Response, calendar: Calendar, terms: np.ndarray, chains: list[np.ndarray]
) -> np.ndarray:
    """Rough effects of each policy and of all, after some weeks, in its usual company."""
    on = (calendar != 0).reshape(-1, calendar.shape[-1]).astype(np.float32)
    company = on.T @ on / np.maximum(on.sum(0), 1)[:, None]
    policies, (left, right) = len(company), response.pairs.numpy().T
    alone = np.eye(policies)
    paired = alone[left] * company[left, right, None] + alone[right] * company[right, left, None]
    growth, level, fatigue, pairs = np.split(terms, np.arange(1, 4) * policies, axis=1)
    rate = growth + 0.4 * fatigue + pairs @ paired
    others = chains[0][:, -5:-2]
    effects = []
    for days in (12, 50):
        damping = others[:, REVERSION] + others[:, DEPLETION] * days / (2 * DEPLETION_DAYS)
        effects.append((days * rate + level) * np.exp(-damping * days / 2)[:, None])
    effects += [
        effects[1] * chain[:, -5 + FOLLOWING, None] + 40 * chain[:, :policies]
        for chain in chains[1:]
    ]
    return np.concatenate([*effects, effects[0].sum(1, keepdims=True)], 1)
