"""What the evidence on one policy comes to, as grades and sentences."""

import numpy as np

from model.core.card import Placebo
from model.core.study import Study
from model.core.words import counted
from model.effects.base import Verdict
from model.effects.persistence.solving import Levels
from model.effects.persistence.studies import Case

ENOUGH_REGIONS = 5
"""With so many that switched, something else that happened in one is not taken for the effect."""
RARE = 0.1
"""The placebo p-value at which fewer regions are enough. It matches the 90% intervals."""
LEAD_LIMIT = 2.6
"""In standard errors, which chance passes once in a hundred times."""
SELECTION = 0.4
"""Regions adopt because of their trend, and the model allows for that. So the limit grows by this
times the root of the adopters, as their leads add up."""
PLACEBO_LIMIT = 1.75
"""The root mean square of the placebo regions' z, beyond which the noise was misjudged."""


def placebo_of(case: Case, policy: str) -> Placebo:
    scores, lead = [one.z for one in case.placebos], case.lead()
    limit = LEAD_LIMIT + SELECTION * len(case.switchers) ** 0.5
    quiet = not scores or np.sqrt(np.mean(np.square(scores))) <= PLACEBO_LIMIT
    passed = bool(abs(lead) <= limit and quiet)
    return Placebo(
        policy=policy,
        estimate=round(case.z, 2),
        lead=round(lead, 2),
        lead_limit=round(limit, 2),
        shuffled=scores,
        passed=passed if scores or not passed else None,
    )


def _rank(case: Case) -> str:
    count = len(case.placebos)
    were = "was" if count == 1 else "were"
    as_large = round((case.p_value or 0) * (count + 1)) - 1
    return (
        f"As a check, {counted(count, 'region')} where it never changed {were} treated as if it "
        f"had, and {as_large or 'none'} showed so clear an effect."
    )


def _comparison(case: Case, regions: int) -> Verdict:
    switched = len(case.switchers)
    where = f"It changed in {'one region' if switched == 1 else counted(switched, 'region')}"
    if regions == 1:
        text = (
            "There is no other region to compare with, so its effect rests on the series' own past."
        )
        return Verdict("weak", text)
    if switched >= ENOUGH_REGIONS:
        return Verdict("good", f"{where}.")
    if case.p_value is None:
        return Verdict("weak", f"{where} only, and there are too few others to check it against.")
    return Verdict("good" if case.p_value <= RARE else "weak", f"{where} only. {_rank(case)}")


def verdicts_of(case: Case, placebo: Placebo, outcome: str, regions: int) -> list[Verdict]:
    if not len(case.switchers):
        return [Verdict("none", "It was never in force at a step that was reported.")]
    if abs(placebo.lead) > placebo.lead_limit:
        moving = "rising" if placebo.lead > 0 else "falling"
        text = f"the figures for {outcome} were already {moving} before it began"
        check = Verdict("weak", f"It failed a placebo check: {text}.")
    elif placebo.passed is False:
        text = "It failed a placebo check: regions that never had it also seemed to have effects."
        check = Verdict("weak", text)
    else:
        check = Verdict("good", "Nothing unusual happened just before it began.")
    return [_comparison(case, regions), check]


def study_of(case: Case, policy: str, outcome: str) -> Study:
    (estimate, lower, upper), plain = case.estimate(), case.difference_in_differences()
    sentences = [_rank(case)] if case.placebos else []
    if plain is None:
        sentences.append("No region can be compared with another, so there is no cross-check.")
    elif lower <= plain <= upper:
        sentences.append("A plain difference in differences falls within the model's interval.")
    else:
        sentences.append(
            "A plain difference in differences falls outside the model's interval. That method "
            "assumes that regions move in parallel and that the effect is constant. The model "
            "assumes neither."
        )
    return Study(
        policy=policy,
        outcome=outcome,
        relative=case.relative,
        estimate=estimate,
        lower=lower,
        upper=upper,
        difference_in_differences=plain,
        event_study=case.event_study(),
        placebo_regions=case.placebos,
        z=round(case.z, 2),
        p_value=case.p_value,
        sentences=sentences,
    )


def check(levels: Levels, policy: int) -> tuple[Placebo, list[Verdict], list[Study]]:
    """The placebo and the verdicts are for the primary outcome."""
    panel, spec = levels.design.panel, levels.spec
    lowest = panel.calendar.copy()
    lowest[..., policy] = lowest[..., policy].min(0)
    shifts, name = levels.difference(lowest, panel.calendar, 0), spec.policies[policy]
    cases = [Case(levels, policy, outcome, shift) for outcome, shift in enumerate(shifts)]
    placebo, primary = placebo_of(cases[0], name), panel.said(spec.outcomes[0])
    studies = [
        study_of(case, name, outcome)
        for case, outcome in zip(cases, spec.outcomes, strict=True)
        if len(case.switchers)
    ]
    return placebo, verdicts_of(cases[0], placebo, primary, len(panel.regions)), studies
