"""Is A better than B: a few options on one window, from the same draws."""

from itertools import combinations
from string import ascii_uppercase
from typing import Any

import numpy as np

from model.core.card import Card, Grade
from model.core.errors import InvalidInput
from model.core.options import Progress, Report
from model.core.panel import Panel
from model.core.trained import Trained
from model.core.words import listed, quoted
from model.decisions.answer import Comparison
from model.decisions.request import ComparisonRequest
from model.reports.assemble import answer_of
from model.reports.figures import chance, scaled, shown, stated
from model.reports.words.sentence import Telling
from model.scenarios.calendar.window import choose_window
from model.scenarios.calendar.world import World
from model.scenarios.data.record import record_for
from model.scenarios.numbers.draws import interval, named
from model.scenarios.numbers.totals import totals_of
from model.scenarios.request import Reporting
from model.scenarios.resolve import Resolved, Setting, first_change
from model.scenarios.trajectories import compute

_CLEAR = 0.9
"""The chance of being best from which an option is called the best, as intervals are 90%."""


def check(request: ComparisonRequest, panel: Panel, card: Card) -> dict[str, Resolved]:
    """Each option by its name, on a window that covers them all."""
    record = record_for(request, panel, card)
    worlds = [
        World(record, option.edits, f"options.{n}.edits")
        for n, option in enumerate(request.options)
    ]
    first = first_change(record, card, worlds)
    window = choose_window(record, card, request.start, request.end, first, worlds)
    setting = Setting(request, panel, card, record, window)
    asked = {key: getattr(request, key) for key in Reporting.model_fields.keys() - setting.heading}
    options = {
        option.name or f"Option {letter}": setting.resolve(option.edits, **asked)
        for option, letter in zip(request.options, ascii_uppercase, strict=False)
    }
    if len(options) < len(request.options):
        raise InvalidInput("Two options have the same name. Give each its own.", "options")
    return options


def compare(
    request: ComparisonRequest, panel: Panel, trained: Trained, report: Report
) -> Comparison:
    options, answers = check(request, panel, trained.card), []
    for resolved in options.values():
        answers.append(answer_of(resolved, compute(resolved, trained.forecaster), ""))
        report(Progress(len(answers) / (len(options) + 1), "options"))
    names, first = list(options), next(iter(options.values()))
    # Options that come to the same calendar are solved once, so that they tie exactly.
    solved = {resolved.digest: resolved.alternative for resolved in options.values()}
    places = [list(solved).index(resolved.digest) for resolved in options.values()]
    effects = totals_of(trained.forecaster, first.scope.over, [*solved.values()]).effect[places]
    burden = effects if request.goal == "decrease" else -effects
    is_best = burden == burden.min(axis=0)
    chances = (is_best / is_best.sum(axis=0)).mean(axis=-1)

    sentences, differences = {}, []
    for index, outcome in enumerate(first.record.outcome_types):
        for answer, share in zip(answers, chances[:, index].tolist(), strict=True):
            summary = answer["summary"][outcome.name]
            summary["probability_best"] = share
            for words in filter(None, [summary, summary["per_100k"]]):
                words["figures"]["probability_best"] = stated("Chance it is best", chance(share))
        verdict = _verdict(request, names, chances[:, index], trained.card.said(outcome.name))
        grades = [answer["summary"][outcome.name]["grade"] for answer in answers]
        sentences[outcome.name] = verdict + _unsupported(names, grades)
        per_people = answers[0]["summary"][outcome.name]["per_100k"] is not None
        for a, b in combinations(range(len(names)), 2):
            draws = effects[a, index] - effects[b, index]
            pair = (names[a], names[b], named(interval(draws)))
            differences.append(
                {
                    "outcome": outcome.name,
                    **dict(zip(("option", "against", "effect"), pair, strict=True)),
                    "probability_of_decrease": (draws < 0).mean(),
                    **_difference(Telling(first, outcome), *pair),
                    "per_100k": _difference(Telling(first, outcome, True), *pair)
                    if per_people
                    else None,
                }
            )
    shared = ("model", "dataset", "system", "step", "as_of", "start", "end", "assumptions")
    return Comparison(
        **{key: answers[0][key] for key in shared},
        over=answers[0]["question"]["over"],
        period=answers[0]["question"]["period"],
        goal=request.goal,
        sentences=sentences,
        options=[
            {"name": name, "scenario": answer["request"], **answer}
            for name, answer in zip(names, answers, strict=True)
        ],
        differences=differences,
    )


def _verdict(
    request: ComparisonRequest, names: list[str], chances: np.ndarray, outcome: str
) -> str:
    aim = f"{'lowering' if request.goal == 'decrease' else 'raising'} {outcome}"
    most = chances.max()
    leaders = [quoted(name) for name, share in zip(names, chances, strict=True) if share == most]
    if len(names) == 1:
        return f"{leaders[0]} is the only option. Add another to compare it with."
    if len(leaders) > 1:
        return f"{listed(leaders)} are equally likely to be best at {aim}."
    if most >= _CLEAR:
        return f"{leaders[0]} is best at {aim}, with a chance of {chance(most)}."
    return (
        f"No option is clearly best at {aim}. The likeliest to be best is {leaders[0]}, with a "
        f"chance of {chance(most)}."
    )


def _unsupported(names: list[str], grades: list[Grade | None]) -> str:
    """An option about which nothing is known has a wide interval, and so often ranks first."""
    unknown = [quoted(name) for name, grade in zip(names, grades, strict=True) if grade == "none"]
    return f" But the data cannot tell the effect of {listed(unknown)}." if unknown else ""


def _difference(telling: Telling, one: str, other: str, effect: dict[str, float]) -> dict[str, Any]:
    told = scaled(effect, telling.factor(telling.over))
    where = f" with {quoted(one)} than with {quoted(other)}"
    if told["lower"] <= 0 <= told["upper"] or telling.outcome.kind == "rate":
        where = f" with {quoted(one)} instead of {quoted(other)}"
    when = "over the period" if telling.outcome.kind == "count" else "on average"
    return {
        "figure": shown(f"{one} minus {other}", told),
        "sentence": telling.claim(told, where, when).replace("change in", "difference in", 1),
    }
