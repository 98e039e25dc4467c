"""Whether a new version is no worse than the champion."""

import numpy as np

from model.core.card import Comparison, EffectShift, PolicyCard
from model.core.panel import Panel
from model.core.scores import weighted_interval_score
from model.core.trained import Trained
from model.core.words import duration
from model.evaluation.backtest import Fold, fold
from model.methods.method import Method

TOLERANCE = 0.05
"""Refits of one model differ by about this share of their score."""
HINDSIGHT = 0.25
"""The further share allowed when the champion was fitted on all of the held-out days."""


def _score(found: Fold) -> float | None:
    known = np.isfinite(found.truth[0])
    scores = weighted_interval_score(found.quantiles[0][known], found.truth[0][known])
    return float(scores.mean()) if known.any() else None


def _obstacle(champion: Method, challenger: Method, panel: Panel) -> str | None:
    spec = champion.spec
    if spec.outcomes[0] != challenger.outcomes[0] or set(spec.outcomes) - set(challenger.outcomes):
        return "it predicts other outcomes"
    if (spec.step, spec.period) != (panel.step, challenger.spec.period):
        return "its data has another step"
    if set(spec.covariates) - set(panel.columns):
        return "the champion reads columns that the new data lacks"
    return None


def compare(
    champion: Trained[Method],
    challenger: Method,
    panel: Panel,
    held: Fold | None,
    cards: list[PolicyCard],
) -> Comparison:
    """`held` is the challenger's forecast of the days that were held out from its fit."""
    incumbent, primary = champion.forecaster, challenger.outcomes[0]
    origin = held.origin if held else panel.steps - 1
    days = (panel.last - panel.date_of(origin - 1)).days
    saw = int(np.clip((champion.card.until - panel.date_of(origin - 1)).days, 0, days))
    obstacle = _obstacle(incumbent, challenger, panel)
    ours, theirs = _score(held) if held else None, None
    if ours is not None and not obstacle:
        theirs = _score(
            fold(
                incumbent,
                panel.with_policies(incumbent.spec.policies),
                origin,
                panel.steps - origin,
            )
        )
    if ours is None or theirs is None:
        no_worse, why = False, obstacle or "there are too few days to hold any out"
        reason = f"It could not be compared with the champion, as {why}. Promote it by hand."
    else:
        allowed = TOLERANCE + HINDSIGHT * saw / days
        hindsight = (
            " That margin is wider than usual, because the champion was trained on "
            f"{duration(panel.grid, saw)} of that period."
        ) * bool(saw)
        if ours > theirs * (1 + allowed) and 2 * saw >= days:
            # Having seen a law that began in those days can halve the error, beyond any margin.
            ours = _score(fold(challenger, panel, origin, panel.steps - origin)) or ours
            allowed = TOLERANCE
            hindsight = " The champion was trained on most of that period, so the new one was too."
        no_worse = ours <= theirs * (1 + allowed)
        reason = (
            f"Both versions forecast {panel.said(primary)} over the last "
            f"{duration(panel.grid, days)}. The new one's error (its weighted interval score) was "
            f"{ours:,.4g}, and the champion's was {theirs:,.4g}. A new version takes over if its "
            f"error is at most {allowed:.0%} higher.{hindsight}"
        )
    if no_worse and challenger.spec.quick and not incumbent.spec.quick:
        no_worse, reason = False, f"A quick training never replaces a full one by itself. {reason}"
    before = {card.policy: card for card in champion.card.policies if primary in card.effect}
    return Comparison(
        start=panel.date_of(origin),
        end=panel.last,
        challenger_wis=ours,
        champion_wis=theirs,
        champion_saw_days=saw,
        no_worse=no_worse,
        reason=reason,
        effects=[
            _shift(before[card.policy], card, primary) for card in cards if card.policy in before
        ],
    )


def _shift(old: PolicyCard, new: PolicyCard, outcome: str) -> EffectShift:
    relative = not (outcome in old.effect_in_unit and outcome in new.effect_in_unit)
    before, after = (
        (one.effect if relative else one.effect_in_unit)[outcome] for one in (old, new)
    )
    return EffectShift(policy=new.policy, before=before, after=after, relative=relative)
