"""Fitting a response: parameters by marginal likelihood, then the posterior of its terms."""

from collections.abc import Callable

import numpy as np
import torch

from model.core.errors import InvalidInput
from model.core.panel import Panel
from model.core.spec import Spec
from model.effects.contagion.likelihood import Likelihood
from model.effects.contagion.parameters import Parameters
from model.effects.contagion.posterior import keep_draws, posterior
from model.effects.contagion.prior import follower_prior, lead_prior
from model.effects.contagion.records import Records, in_chunks, records_of, searched
from model.effects.contagion.response import Response
from model.effects.contagion.search import search
from model.effects.contagion.terms import best_pairs


def fit_response(response: Response, panel: Panel, spec: Spec, tick: Callable[[], None]) -> None:
    """Fit to a daily panel, starting from the parameters that `response` holds."""
    rng = np.random.default_rng(spec.seed)
    pairs, supported = best_pairs(panel.calendar)
    response.pairs.copy_(torch.from_numpy(pairs))
    signs, chains = response.signs.numpy(), []
    for position, outcome in enumerate(spec.outcomes):
        records = records_of(panel, spec, outcome)
        parameters, lead = response.parameters_of(position), response.lead if position else None
        _set_units(parameters, records, outcome)
        prior = follower_prior(signs) if position else lead_prior(signs, pairs, supported)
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
