"""The evidence grade of each policy, with its reasons in plain sentences."""

from typing import NamedTuple

import numpy as np

from model.core.card import GRADES, NEGLIGIBLE, Grade, Interval, PolicyCard, lowest
from model.core.forecaster import Alternative
from model.core.panel import Panel
from model.core.series import divide
from model.core.spans import Spans
from model.core.spec import Spec
from model.core.study import Study
from model.core.words import listed, spaced
from model.effects.base import Diagnosis, OwnEvidence, Verdict
from model.evaluation.support import Support, support_of
from model.methods.method import Method

FEWEST_SWITCHES = {"weak": 4, "good": 20}
"""Three could be a coincidence. Twenty average out what else happened on their dates."""
LEAST_SEPARABILITY = {"weak": 0.05, "good": 0.4}
"""Below these, other policies inflate an estimate's variance 20 times and 2.5 times."""
SELDOM_TOGETHER = 0.8
"""A separability above which four switches in five were the policy's own."""
LEAST_OWN_SHARE = 0.5
"""Below it, an estimate is in the main that of the other policies."""
CLEAR = 1.645
"""Standard errors, at which a 90% interval leaves out zero."""
EFFECT_DAYS = 28
EFFECT_REGIONS = 100
"""Of a larger cohort."""
_UNSETTLED = "The data does not settle whether it lowers or raises"


class Effect(NamedTuple):
    """Of one policy, by outcome, as a `PolicyCard` has it."""

    relative: dict[str, Interval]
    in_unit: dict[str, Interval]


def _grade(value: float, limits: dict[str, int] | dict[str, float]) -> Grade:
    return "good" if value >= limits["good"] else "weak" if value >= limits["weak"] else "none"


def weekly_effects(method: Method, panel: Panel, days: float) -> list[Effect]:
    """In the last week of so many days past the panel."""
    return _effects(method, panel, panel.steps_in(round(days)), panel.steps_in(7))


def _effects(method: Method, panel: Panel, steps: int, last: int) -> list[Effect]:
    """Each policy on everywhere against off, over the `last` of so many steps past the panel."""
    panel = panel.first_systems(EFFECT_REGIONS)
    start, stop = panel.steps, panel.steps + steps
    region = np.arange(len(panel.regions))
    alternatives = [
        Alternative(
            Spans(*np.broadcast_arrays(region, policy, start, stop - 1, np.float32(level))),
            stop - last,
            stop,
        )
        for policy, dose in enumerate(method.spec.doses)
        for level in (0, dose)
    ]
    totals = method.totals(panel, alternatives)
    total = totals.baseline + totals.effect
    changes = total[1::2] - total[::2]
    adding = [(n, one) for n, one in enumerate(method.spec.outcome_types) if one.link == "identity"]
    return [
        Effect(
            dict(zip(method.outcomes, map(Interval.of, shares), strict=True)),
            {one.name: Interval.of(change[n] / (last * len(region))) for n, one in adding},
        )
        for change, shares in zip(changes, divide(changes, np.abs(total[::2]), 0), strict=True)
    ]


def _switching(support: Support) -> Verdict:
    if not support.switches:
        return Verdict("none", "It never began or ended in the data, so its effect cannot be seen.")
    grade = _grade(support.switches, FEWEST_SWITCHES)
    times = "once" if support.switches == 1 else f"{support.switches:,} times"
    where = "one region" if support.regions == 1 else f"{support.regions:,} regions"
    text = f"It began, ended or changed {'' if grade == 'good' else 'only '}{times}, in {where}."
    return Verdict(grade, text)


def _is_small(effect: Interval) -> bool:
    return max(-effect.lower, effect.upper) < NEGLIGIBLE


def _is_unsettled(effect: Interval) -> bool:
    return round(effect.lower, 2) <= 0 <= round(effect.upper, 2)


def _precision(effect: Interval, own: OwnEvidence, outcome: str, declared: bool) -> Verdict:
    span = f"{effect.lower:+z.0%} to {effect.upper:+z.0%} after four weeks"
    span = span.replace("-", "\N{MINUS SIGN}")
    lent = "the declared direction" if declared else "the effects of the other policies"
    if abs(own.z) < CLEAR and own.share < LEAST_OWN_SHARE:
        text = f"Only {own.share:.0%} of its estimated effect on {outcome} ({span}) comes from "
        return Verdict("none", f"{text}this policy's own record. The rest is borrowed from {lent}.")
    if _is_small(effect):
        return Verdict("good", f"If it has any effect on {outcome}, that is small ({span}).")
    if _is_unsettled(effect):
        return Verdict("weak", f"{_UNSETTLED} {outcome} ({span}).")
    if abs(own.z) < CLEAR:
        text = f"Its own record does not settle whether it lowers or raises {outcome}."
        return Verdict("weak", f"{text} The estimate ({span}) leans on {lent}.")
    way = "raises" if effect.lower > 0 else "lowers"
    text = f"Over the whole record, the model finds that it {way} {outcome} ({span})."
    return Verdict("good", text)


def _direction(study: Study, outcome: str) -> Verdict:
    if study.lower <= 0 <= study.upper:
        return Verdict("weak", f"{_UNSETTLED} {outcome}.")
    way = "raised" if study.lower > 0 else "lowered"
    return Verdict("good", f"The model finds that it {way} {outcome} where it was in force.")


def _separation(support: Support) -> Verdict:
    grade = _grade(support.separability, LEAST_SEPARABILITY)
    if grade == "good":
        text = "It changed on its own often enough for its effect to be told apart."
        if 0 < len(support.within) <= 2:
            outer = spaced(listed(support.within))
            text = f"It was only ever in force on top of {outer}, so its effect is what it added."
        elif support.separability > SELDOM_TOGETHER:
            text = "It seldom changed at the same time as another policy"
            text += ", so its effect can be told apart."
        return Verdict(grade, text)
    company = spaced(" and ".join(support.entangled_with))
    how = f"together with {company or 'other policies, or in all regions at once'}"
    if grade == "weak":
        return Verdict(grade, f"It often changed {how}, which blurs its own effect.")
    return Verdict(grade, f"It nearly always changed {how}, so its own effect is unknown.")


def _card(
    policy: str,
    support: Support,
    effect: Effect,
    built_up: Effect,
    diagnosis: Diagnosis,
    spec: Spec,
    panel: Panel,
) -> PolicyCard:
    primary, own = spec.outcomes[0], diagnosis.own_evidence.get(policy)
    studies = {study.outcome: study for study in diagnosis.studies if study.policy == policy}
    # Where regions serve as placebos, the effect model judges how many switches are enough.
    found = [] if studies and support.switches else [_switching(support)]
    if support.switches:
        found += diagnosis.verdicts[policy]
        found += [Verdict("weak", "The model had only a quick training.")] * spec.quick
        if diagnosis.sampling and not diagnosis.sampling.converged:
            found.append(Verdict("weak", "Repeated runs of the fit disagreed about the effects."))
    jointly = _grade(support.joint_separability, LEAST_SEPARABILITY)
    joint_grade = lowest([jointly, *(grade for grade, _ in found)])
    if support.switches:
        if (apart := _separation(support)).grade != "good" or len(spec.policies) > 1:
            found.append(apart)
        if own:
            found.append(
                _precision(
                    effect.relative[primary], own, panel.said(primary), policy in spec.directions
                )
            )
    grades = dict.fromkeys(spec.outcomes, lowest(grade for grade, _ in found))
    for outcome, study in studies.items():
        found.append(_direction(study, panel.said(outcome)))
        grades[outcome] = lowest([grades[outcome], found[-1].grade])
    reasons = [text for _, text in sorted(found, key=lambda f: GRADES.index(f.grade))]
    for outcome, later in list(built_up.relative.items())[1:]:
        if grades[outcome] == "good" and _is_unsettled(later) and not _is_small(later):
            grades[outcome] = "weak"
            reasons.append(f"{_UNSETTLED} {panel.said(outcome)}.")
    return PolicyCard(
        policy=policy,
        switches=support.switches,
        regions=support.regions,
        separability=support.separability,
        entangled_with=support.entangled_with,
        longest_on_days=support.longest_on_days,
        longest_off_days=support.longest_off_days,
        direction=spec.directions.get(policy),
        effect=effect.relative,
        effect_in_unit=effect.in_unit,
        cut_in_r=diagnosis.cuts_in_r.get(policy),
        own_evidence=own and own.share,
        grade=grades[primary],
        grades=grades,
        joint_grade=joint_grade,
        reasons=reasons,
    )


def policy_cards(method: Method, panel: Panel, diagnosis: Diagnosis) -> list[PolicyCard]:
    spec, lags = method.spec, diagnosis.lag_days.values()
    if spec.dynamics == "contagion":
        effects = built_up = weekly_effects(method, panel, EFFECT_DAYS)
    else:
        effects = _effects(method, panel, panel.grid.window, panel.grid.window)
        built_up = [Effect({}, {}) for _ in effects]
    # A later outcome is judged once it has had as long to answer as the primary one.
    if later := max(lags, default=0) - min(lags, default=0):
        built_up = weekly_effects(method, panel, EFFECT_DAYS + later)
    supports = support_of(panel, spec.outcomes[0], spec.period)
    rows = zip(spec.policies, supports, effects, built_up, strict=True)
    return [_card(*row, diagnosis, spec, panel) for row in rows]
