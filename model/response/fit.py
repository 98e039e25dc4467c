"""Fitting a response: parameters by marginal likelihood, then the posterior of its terms."""

from collections.abc import Callable

import numpy as np
import torch

from model.data.panel import Panel
from model.errors import InvalidInput
from model.response.likelihood import Likelihood
from model.response.parameters import Parameters
from model.response.posterior import keep_draws, posterior
from model.response.records import Records, in_chunks, records_of, searched
from model.response.response import Response
from model.response.sampling import FIXED, LEFT_OUT, POOLED, Prior
from model.response.search import search
from model.response.terms import best_pairs
from model.spec import Spec


def fit_response(response: Response, panel: Panel, spec: Spec, tick: Callable[[], None]) -> None:
    """Fit to a daily panel, starting from the parameters that `response` holds."""
    rng = np.random.default_rng(spec.seed)
    pairs, supported = best_pairs(panel.calendar)
    response.pairs.copy_(torch.from_numpy(pairs))
    chains = []
    for position, outcome in enumerate(spec.outcomes):
        records = records_of(panel, spec, outcome)
        parameters, lead = response.parameters_of(position), response.lead if position else None
        _set_units(parameters, records, outcome)
        prior = prior_of(response, supported, follows=position > 0)
        used = response.pairs[:0] if position else response.pairs
        likelihood = Likelihood(searched(records), used, lead)
        estimate = search(likelihood, parameters, prior, 6 if spec.quick else 25, tick)
        chunks = (Likelihood(part, used, lead) for part in in_chunks(records))
        count = max(400 if spec.quick else 3000, spec.draws)
        chains.append(posterior(chunks, estimate, prior, parameters, count, rng))
    keep_draws(response, chains, panel.calendar, spec, rng)


def _set_units(parameters: Parameters, records: Records, outcome: str) -> None:
    if not records.seen.any():
        message = f"{outcome!r} is never reported on most days of a week with a positive total."
        raise InvalidInput(f"{message} If it is weekly, give one row a week.", "outcomes", outcome)
    parameters.typical.copy_(records.log[records.seen].median().exp())
    per_head = records.log - records.size.log()[:, None]
    parameters.typical_rate.copy_(per_head[records.seen].median().exp())


def prior_of(response: Response, supported: np.ndarray, follows: bool) -> Prior:
    """Over the policy terms and then the other terms."""
    signs = response.signs.numpy()
    # A declared direction holds only if no other term can overturn it.
    free = np.where(signs == 0, 1, LEFT_OUT)
    paired = np.where(supported, free[response.pairs.numpy()].min(1, initial=1), LEFT_OUT)
    one = np.ones(1)
    runs: list[tuple[np.ndarray, int, np.ndarray | int]]
    if follows:
        runs = [(0.001 * free, 0, 0), (0.02 * free, 1, 0)]
        runs += [(0.1 * one, FIXED, 0), (one, FIXED, 0), (LEFT_OUT * one, FIXED, 0)]
    else:
        runs = [(np.full(len(signs), 0.02), POOLED, signs), (0.02 * free, 0, 0)]
        runs += [(np.full(len(signs), 0.003), 1, 0), (0.002 * paired, 2, 0)]
        runs += [(0.1 * one, FIXED, 0), (0.02 * one, FIXED, 1), (0.002 * one, 3, 1)]
    scale, kind, sign = (
        np.concatenate([np.broadcast_to(run[part], run[0].shape) for run in runs])
        for part in range(3)
    )
    return Prior(scale, kind, sign)
