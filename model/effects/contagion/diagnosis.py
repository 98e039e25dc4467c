"""What a fitted mechanism says of itself, for the card."""

from collections.abc import Iterator

import numpy as np
import torch

from model.compute.run import Run
from model.core.card import Interval, Placebo, Sampling
from model.core.panel import Panel
from model.core.words import listed, quoted
from model.effects.base import Diagnosis, OwnEvidence, Verdict
from model.effects.contagion.fitting.design import Sources
from model.effects.contagion.fitting.placebos import Refits
from model.effects.contagion.fitting.regressions import Primary
from model.effects.contagion.mechanism.fitted import Mechanism
from model.effects.contagion.mechanism.hyperparameters import outcome_kernel
from model.effects.contagion.mechanism.lags import mean_lag
from model.effects.contagion.mechanism.modifier import FARTHEST, Inputs, input_names
from model.effects.covariates import Role

NOTABLE = 0.5
"""An input is named if it matters to a policy at least this much, beside the one that does most."""
FAR_APART = 1.5
"""The readings are told apart on the card where one is this many times the other."""


def diagnose(
    mechanism: Mechanism,
    panel: Panel,
    sources: Sources,
    inputs: Inputs,
    sampling: Sampling,
    shuffles: int,
    run: Run,
) -> Diagnosis:
    """For a mechanism on the CPU, and its daily panel."""
    spec, draws = mechanism.spec, mechanism.primary.draws
    sources.treatments.modifier = None
    switches = np.count_nonzero(np.diff(panel.calendar, axis=0), axis=0)
    refits = Refits(Primary(mechanism, sources))
    placebos, errors = refits.run(shuffles, switches, run.tick)
    growth = draws["growth"].numpy()
    # The pooled prior's variance, as the draws show it. Against it the own record weighs so much.
    pooled = np.square(growth - growth.mean()).mean()
    shares = pooled / (pooled + errors**2) if len(growth) > 1 else np.ones(1)
    lags = [mean_lag(outcome_kernel(x.values)) for x in (mechanism.primary, *mechanism.later)]
    cuts = -np.expm1(growth * mechanism.generation_days())
    is_epidemic = spec.period_days > 1
    return Diagnosis(
        verdicts={p.policy: [*_verdicts(p, panel.said(spec.outcomes[0]))] for p in placebos},
        placebos=placebos,
        own_evidence={
            p.policy: OwnEvidence(p.estimate, round(float(share), 2))
            for p, share in zip(placebos, shares, strict=True)
        },
        cuts_in_r=dict(zip(spec.policies, map(Interval.of, cuts), strict=True))
        if is_epidemic
        else {},
        lag_days={
            name: round(lags[0] + lags[place] * (place > 0), 1)
            for place, name in enumerate(spec.outcomes)
        },
        adjusted_for=mechanism.adjustment.named(Role.ADJUSTED),
        findings=[
            *_readings(mechanism, sources),
            *mechanism.adjustment.findings(),
            *_modifications(mechanism, inputs),
        ],
        sampling=sampling,
    )


def _verdicts(placebo: Placebo, outcome: str) -> Iterator[Verdict]:
    if placebo.passed:
        yield Verdict("good", "It passed the placebo checks.")
    elif placebo.passed is None:
        yield Verdict("weak", "It could not be checked against the dates of other regions.")
    elif abs(placebo.lead) > placebo.lead_limit:
        moving = "rising" if placebo.lead > 0 else "falling"
        text = f"It failed a placebo check: {outcome} were already {moving} before it began"
        yield Verdict("weak", f"{text}, by more than reacting to them explains.")
    else:
        text = "It failed a placebo check: other regions' dates also seemed to have an effect."
        yield Verdict("weak", text)


def _readings(mechanism: Mechanism, sources: Sources) -> Iterator[str]:
    synchronised, credited = sources.treatments.synchronised, mechanism.credited.numpy()
    if not credited.any():
        return
    draws = mechanism.primary.draws
    total = (draws["growth"] + draws["shared"]).numpy()[synchronised].sum(0)
    timing, shared = (abs(np.median(total[credited == reading])) for reading in (False, True))
    if shared > FAR_APART * timing:
        names = listed([quoted(mechanism.spec.policies[k]) for k in np.flatnonzero(synchronised)])
        yield (
            f"Most regions switched {names} within days of each other, so differences in timing "
            "say little. The effect is much larger if the change that all regions shared is "
            "credited to the policies. Intervals cover both readings."
        )


def _modifications(mechanism: Mechanism, inputs: Inputs) -> Iterator[str]:
    """Each input is moved from low to high, with the others at their means."""
    network, names = mechanism.modifier, input_names(mechanism.spec)
    if not network.active.any():
        yield "No effect was found to vary with the place, the season or the size of the outbreak."
        return
    moves = torch.cat([torch.eye(len(names)), -torch.eye(len(names))]) * FARTHEST / 2
    probes = (network.scaled.mean + moves * network.scaled.sd).expand(2, 1, -1, -1)
    high, low = network(probes).mean(1)[:, 0].chunk(2, -1)
    stronger = (high - low) * mechanism.primary.draws["growth"].mean(-1, True).sign()
    for k in network.active.nonzero()[:, 0].tolist():
        phrases = [
            "varies with the season"
            if name == "season"
            else f"is larger where {name.replace('_', ' ')} is {'high' if change > 0 else 'low'}"
            for name, change in zip(names, stronger[k].tolist(), strict=True)
            if abs(change) >= NOTABLE * stronger[k].abs().max()
        ]
        policy = quoted(mechanism.spec.policies[k])
        yield f"The effect of {policy} {listed([*dict.fromkeys(phrases)])}."
