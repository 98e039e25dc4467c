"""A whole fit: hyperparameters by marginal likelihood, the network, and then the posterior."""

from dataclasses import replace

import numpy as np
import torch

from model.compute.run import Run
from model.core.card import Sampling
from model.core.errors import InvalidInput
from model.core.panel import Panel
from model.core.series import by_day
from model.effects.contagion.fitting.design import Sources
from model.effects.contagion.fitting.draws import completed, keep, usual_effects
from model.effects.contagion.fitting.modifier_training import train_modifier
from model.effects.contagion.fitting.posterior import Posterior
from model.effects.contagion.fitting.records import Places, Records, modifier_inputs
from model.effects.contagion.fitting.regressions import Follower, Primary
from model.effects.contagion.mechanism.fitted import FittedOutcome, Mechanism
from model.effects.contagion.mechanism.modifier import Inputs
from model.effects.contagion.mechanism.terms import best_pairs
from model.effects.contagion.mechanism.treatments import Treatments
from model.effects.covariates import Role
from model.effects.inference.chains import convergence

ROUNDS, WARM_ROUNDS = (12, 22), (4, 8)
"""Steps of the search, before and after outliers are weighed down. A quick training takes as many,
since with fewer its effects can lie far from those of a full one."""
DOSE_ROUNDS = (25, 40, 40)
"""The search starts from what is usual in epidemics, from which single doses lie far."""
DRAWN = 220
"""By each chain at a time. A quarter as many come first, and are thrown away."""
MOST_EXTENSIONS = 4


def sources_of(
    mechanism: Mechanism, history: Panel, panel: Panel, records: Records
) -> tuple[Sources, Inputs]:
    """For the primary outcome, with what the network reads. `panel` is the history by day."""
    spec, adjustment = mechanism.spec, mechanism.adjustment
    covariates = torch.from_numpy(adjustment.columns(panel)).transpose(0, 1)
    causes = covariates * torch.from_numpy(adjustment.having(Role.ADJUSTED))
    sources = Sources(records, records, Treatments(history, spec, mechanism.pairs), covariates)
    return sources, modifier_inputs(panel, records, spec.traits, causes)


def _records(
    fitted: FittedOutcome, panel: Panel, places: Places, name: str, period: int
) -> Records:
    records = Records.of(panel, places, name, period)
    if not records.seen.any():
        message = f"{name!r} is never reported on most days of a week with a positive total."
        raise InvalidInput(f"{message} If it is weekly, give one row a week.", "outcomes", name)
    fitted.units["typical"].copy_(records.log[records.seen].median().exp())
    fitted.units["typical_rate"].copy_(records.log_rate[records.seen].median().exp())
    return records


def fit(mechanism: Mechanism, history: Panel, run: Run, warm: bool) -> Sampling:
    """On the CPU."""
    panel = by_day(history)
    spec, places = mechanism.spec, Places.of(panel)
    rounds = WARM_ROUNDS if warm else ROUNDS if spec.period_days > 1 else DOSE_ROUNDS
    pairs, supported = best_pairs(panel.calendar)
    mechanism.pairs.copy_(torch.from_numpy(pairs))
    mechanism.paired.copy_(torch.from_numpy(supported))
    mechanism.modifier.reset()
    records, *later = (
        _records(fitted, panel, places, name, spec.period_days)
        for fitted, name in zip([mechanism.primary, *mechanism.later], spec.outcomes, strict=True)
    )
    mechanism.adjustment.fit(panel, records.log.where(records.seen, torch.nan).T.numpy())
    sources, inputs = sources_of(mechanism, history, panel, records)

    primary = Primary(mechanism, sources)
    with run.part("lags and noise", 0.6):
        primary.search(rounds, warm, run.tick)
        followers = [
            Follower(fitted, replace(sources, records=own.following(records)), primary)
            for fitted, own in zip(mechanism.later, later, strict=True)
        ]
        for follower in followers:
            follower.search(rounds, warm, run.tick)
    with run.part("effect network", 0.15):
        train_modifier(primary, inputs, run.tick)
        if mechanism.modifier.active.any():
            primary.search(WARM_ROUNDS, True, run.tick)
    with run.part("posterior", 0.25):
        return _sample(primary, followers, panel, run)


def _sample(primary: Primary, followers: list[Follower], panel: Panel, run: Run) -> Sampling:
    """Until the chains agree, or have been extended as often as they may."""
    mechanism, spec = primary.mechanism, primary.mechanism.spec
    rng = np.random.default_rng(spec.seed)
    posterior = Posterior(primary, followers, rng)
    count = max(DRAWN, spec.draws // 4)
    posterior.draw(count // 4, run.tick)
    counts_people = spec.outcome_types[0].people and bool((panel.population > 0).any())
    parts, synchrony = [], primary.sources.treatments.usual_synchrony
    for _ in range(MOST_EXTENSIONS):
        parts.append(posterior.draw(count, run.tick))
        raw = {name: np.concatenate([part[name] for part in parts], 1) for name in parts[0]}
        draws = completed(raw, mechanism, primary.paired, synchrony, counts_people, rng)
        summaries = usual_effects(draws, mechanism, panel.calendar, synchrony)
        checks = [convergence(summaries[posterior.credited == r]) for r in set(posterior.credited)]
        sampling = max(checks, key=lambda check: (not check.converged, check.r_hat))
        if sampling.converged:
            break
    for name, stored in mechanism.observed.as_dict().items():
        stored.fill_(raw[name].mean())
    keep(mechanism, draws, summaries, posterior.credited)
    return sampling
