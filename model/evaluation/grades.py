"""The evidence grade of each policy, with its reasons in plain sentences."""

import numpy as np

from model.core.card import GRADES, Grade, Interval, Placebo, PolicyCard, lowest
from model.core.forecaster import Alternative
from model.core.panel import Panel
from model.core.series import divide
from model.core.spans import Spans
from model.core.spec import Spec
from model.evaluation.support import Support, support_of
from model.methods.base import Method

FEWEST_SWITCHES = {"weak": 4, "good": 20}
LEAST_SEPARABILITY = {"weak": 0.05, "good": 0.4}
NEGLIGIBLE = 0.07


def _grade(value: float, limits: dict[str, int] | dict[str, float]) -> Grade:
    return "good" if value >= limits["good"] else "weak" if value >= limits["weak"] else "none"


def fourth_week_effects(method: Method, panel: Panel) -> list[dict[str, Interval]]:
    """Each policy on for four weeks everywhere against off, from the panel's end."""
    panel = panel.first_systems(100)
    start, stop = panel.steps, panel.steps + panel.steps_in(28)
    region = np.arange(len(panel.regions))
    alternatives = [
        Alternative(
            Spans(*np.broadcast_arrays(region, policy, start, stop - 1, np.float32(level))),
            stop - panel.steps_in(7),
            stop,
        )
        for policy, dose in enumerate(method.spec.doses)
        for level in (0, dose)
    ]
    totals = method.totals(panel, alternatives)
    week = totals.baseline + totals.effect
    bounds = np.quantile(divide(week[1::2], week[::2], 1) - 1, [0.5, 0.05, 0.95], axis=-1)
    return [
        {
            outcome: Interval(median=median, lower=lower, upper=upper)
            for outcome, (median, lower, upper) in zip(method.outcomes, policy, strict=True)
        }
        for policy in bounds.transpose(1, 2, 0)
    ]


def _findings(support: Support, placebo: Placebo, spec: Spec) -> list[tuple[Grade, str]]:
    """All but separability."""
    if not support.switches:
        return [("none", "It never switched on or off in the data, so its effect cannot be seen.")]
    grade = _grade(support.switches, FEWEST_SWITCHES)
    times = "once" if support.switches == 1 else f"{support.switches:,} times"
    where = "one region" if support.regions == 1 else f"{support.regions:,} regions"
    found = [(grade, f"It switched {'' if grade == 'good' else 'only '}{times}, in {where}.")]
    if placebo.passed:
        found.append(("good", "It passed the placebo checks."))
    elif abs(placebo.lead) > placebo.lead_limit:
        moving = "rising" if placebo.lead > 0 else "falling"
        text = (
            f"It failed a placebo check: {spec.outcomes[0]} were already {moving} before it began"
        )
        found.append(("weak", f"{text}, by more than reacting to them explains."))
    else:
        text = "It failed a placebo check: other regions' dates also seemed to have an effect."
        found.append(("weak", text))
    if spec.method != "cagode":
        text = f"The intervals of {spec.method} leave out most of what is unknown about an effect."
        found.append(("weak", text))
    if spec.quick:
        found.append(("weak", "The model had only a quick training."))
    return found


def _precision(effect: Interval, placebo: Placebo, spec: Spec) -> tuple[Grade, str]:
    outcome, declared = spec.outcomes[0], placebo.policy in spec.directions
    span = f"from {effect.lower:+z.0%} to {effect.upper:+z.0%} in {outcome} after four weeks"
    if max(-effect.lower, effect.upper) < NEGLIGIBLE:
        return "good", f"Its effect is small at most: {span}."
    # The interval also draws on the other policies; the placebo's estimate does not.
    unsettled = "Its own record does not settle whether it helps or harms"
    if round(effect.lower, 2) <= 0 <= round(effect.upper, 2):
        return "weak", f"{unsettled} ({span})."
    if abs(placebo.estimate) < 1.645:
        lent = "the declared direction" if declared else "what the other policies do"
        return "weak", f"{unsettled}. The estimate, {span}, leans on {lent}."
    return "good", f"Its direction is clear: {span}."


def _separation(support: Support) -> tuple[Grade, str]:
    grade = _grade(support.separability, LEAST_SEPARABILITY)
    if grade == "good":
        text = f"{support.separability:.0%} of its switching was apart from other policies'."
        if 0 < len(support.within) <= 2:
            outer = " and ".join(support.within)
            text += f" It only ever came with {outer}, so its effect is what it added to that."
        return grade, text
    company = " and ".join(support.entangled_with) or "other policies, or everywhere at once"
    if grade == "weak":
        return grade, f"It often switched together with {company}, which blurs its own effect."
    return (
        grade,
        f"It nearly always switched together with {company}, so its own effect is unknown.",
    )


def policy_cards(method: Method, panel: Panel, placebos: list[Placebo]) -> list[PolicyCard]:
    spec, lead, cards = method.spec, method.outcomes[0], []
    supports = support_of(panel, lead, spec.period)
    for support, placebo, effect in zip(
        supports, placebos, fourth_week_effects(method, panel), strict=True
    ):
        found = _findings(support, placebo, spec)
        jointly = _grade(support.joint_separability, LEAST_SEPARABILITY)
        joint_grade = lowest([jointly, *(grade for grade, _ in found)])
        if support.switches:
            found.append(_separation(support))
            if spec.method == "cagode":
                found.insert(0, _precision(effect[lead], placebo, spec))
        cards.append(
            PolicyCard(
                policy=placebo.policy,
                switches=support.switches,
                regions=support.regions,
                separability=support.separability,
                entangled_with=support.entangled_with,
                longest_on_days=support.longest_on_days,
                longest_off_days=support.longest_off_days,
                direction=spec.directions.get(placebo.policy),
                effect=effect,
                grade=lowest(grade for grade, _ in found),
                joint_grade=joint_grade,
                reasons=[text for _, text in sorted(found, key=lambda f: GRADES.index(f[0]))],
            )
        )
    return cards
