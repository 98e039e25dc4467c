"""Checking a training before any work is queued, and turning it into a spec."""

import numpy as np

from model.core.errors import InvalidInput, TooLarge
from model.core.matching import match
from model.core.options import MOST_OUTCOMES, TrainingOptions
from model.core.outcome import EPIDEMIC_COUNTS, Outcome, epidemic_stage
from model.core.panel import Panel
from model.core.series import period_of
from model.core.spec import Spec
from model.ingest.meaning.kinds import counts_people
from model.training.choice import choose, is_signed

FEWEST_VALUES = 5
"""Other than zero. Fewer show neither a level nor its noise."""
MOST_ALL_PAIRS = 150
"""Regions in a system beyond which `cagode-paper` needs more memory than a server has."""


def fewest_steps(panel: Panel) -> int:
    return 8 if panel.step != "day" else 5 * period_of(panel) + 7


def fitted_part(panel: Panel, options: TrainingOptions) -> Panel:
    """What a training may see."""
    steps = panel.steps if options.until is None else panel.step_of(options.until) + 1
    part = panel if steps >= panel.steps else panel.head(max(steps, 1))
    if steps < (fewest := fewest_steps(part)):
        if panel.steps < fewest:
            message = f"Training needs {fewest} {panel.step}s of data, and there are {panel.steps}."
            raise InvalidInput(f"{message} Add more.", "dataset")
        raise InvalidInput(
            f"Too little data up to {options.until}. "
            f"Choose `until` from {panel.date_of(fewest - 1)} to {panel.last}.",
            "until",
            str(options.until),
        )
    return part


def _usual_outcomes(panel: Panel) -> list[str]:
    named = [name for name in EPIDEMIC_COUNTS if name in panel.columns]
    alike = [
        name for name in panel.columns if counts_people(name) and name not in panel.running_totals
    ]
    return named or alike[:MOST_OUTCOMES] or list(panel.columns) * (len(panel.columns) == 1)


def _outcomes(panel: Panel, options: TrainingOptions) -> tuple[str, ...]:
    typed = options.outcomes or _usual_outcomes(panel)
    if not typed:
        message = f"Say which columns to predict in `outcomes`: {', '.join(panel.columns)}."
        raise InvalidInput(message, "outcomes")
    outcomes = dict.fromkeys(match("outcome", name, panel.columns, "outcomes") for name in typed)
    for name in outcomes:
        if name in panel.running_totals:
            raise InvalidInput(
                f"{name!r} looks like a running total. Add the data again with the option "
                "`cumulative`, or with `not_cumulative` if it is not one.",
                "outcomes",
                name,
            )
    # The first is the primary outcome, and cases come before whatever else an epidemic causes.
    return tuple(sorted(outcomes, key=lambda name: epidemic_stage(name) != 0))


def _adjusted(panel: Panel, options: TrainingOptions, outcomes: tuple[str, ...]) -> tuple[str, ...]:
    names = [
        match("column", name, panel.columns, "adjust_for") for name in options.adjust_for or ()
    ]
    for name in set(names) & set(outcomes):
        message = f"{name!r} is an outcome, so effects cannot be adjusted for it. Leave it out."
        raise InvalidInput(message, "adjust_for", name)
    if names and options.method != "cagode":
        raise InvalidInput(
            "Only `cagode` adjusts effects. Use it, or drop `adjust_for`.", "adjust_for"
        )
    return tuple(names)


def _check_values(panel: Panel, outcome: Outcome) -> None:
    name, values = outcome.name, panel.series([outcome.name])[..., 0]
    for step, region in np.argwhere(outcome.people & (values > panel.population))[:1]:
        raise InvalidInput(
            f"{name!r} is {values[step, region]:,.7g} in {panel.regions[region]} on "
            f"{panel.date_of(step)}, above the population, at which predictions are capped. "
            "Correct it or, if it counts no people, add the data again without populations.",
            "outcomes",
            name,
        )
    positive, negative = np.count_nonzero(values > 0), np.count_nonzero(values < 0)
    if positive + negative * outcome.signed < FEWEST_VALUES or (
        is_signed(values) and not outcome.signed
    ):
        need = "has too few to learn from" if outcome.signed else "must be a count or an amount"
        raise InvalidInput(
            f"{name!r} has {positive} positive and {negative} negative values. This outcome "
            f"{need}. Leave it out of `outcomes`, or add more data.",
            "outcomes",
            name,
        )


def _usual_level(panel: Panel, policy: int) -> float:
    levels = np.abs(panel.spans.level[panel.spans.policy == policy])
    return float(np.median(levels)) if len(levels) else 1


def spec_of(panel: Panel, options: TrainingOptions) -> Spec:
    """`panel` is the fitted part."""
    if not panel.policies:
        raise InvalidInput("The dataset has no policies. Add some, then train.", "dataset")
    largest = int(np.bincount(panel.system_index).max())
    if options.method == "cagode-paper" and largest > MOST_ALL_PAIRS:
        raise TooLarge(
            f"`cagode-paper` joins every pair of regions, and takes at most {MOST_ALL_PAIRS}, not "
            f"{largest}. Use `cagode`.",
            "method",
            options.method,
        )
    if options.directions and options.method != "cagode":
        message = "Only `cagode` can hold a policy to a direction. Use it, or drop `directions`."
        raise InvalidInput(message, "directions")
    outcomes = _outcomes(panel, options)
    dynamics, described, _ = choose(panel, options, outcomes)
    for outcome in described:
        _check_values(panel, outcome)
    return Spec(
        method=options.method,
        dynamics=dynamics,
        outcome_types=described,
        adjust_for=None if options.adjust_for is None else _adjusted(panel, options, outcomes),
        generation_days=options.generation_days,
        covariates=tuple(name for name in panel.columns if name not in outcomes),
        traits=panel.trait_names,
        policies=panel.policies,
        doses=tuple(_usual_level(panel, policy) for policy in range(len(panel.policies))),
        directions={
            match("policy", name, panel.policies, "directions"): direction
            for name, direction in options.directions.items()
        },
        step=panel.step,
        period=period_of(panel) if dynamics == "contagion" else 1,
        quick=options.effort == "quick",
        seed=options.seed,
    )


def check(panel: Panel, options: TrainingOptions) -> tuple[str, ...]:
    """Refuse what cannot be trained, and give the outcomes."""
    return spec_of(fitted_part(panel, options), options).outcomes
