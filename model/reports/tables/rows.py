"""A batch's rows: the totals of many scenarios at once."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date
from typing import Any

import numpy as np

from model.core.errors import NonFinite
from model.core.forecaster import DIVERGED, Alternative, Forecaster
from model.reports.export import interval_columns
from model.reports.words.cautions import cautions, for_outcome
from model.reports.words.sentence import Telling
from model.scenarios.data.scope import Cover
from model.scenarios.evidence.grade import evidence, joint_grade
from model.scenarios.numbers.draws import BOUNDS, named
from model.scenarios.numbers.totals import OVERALL, by_outcome, summaries_of, totals_of
from model.scenarios.resolve import Resolved
from model.scenarios.trajectories import compute

Row = dict[str, str | date | float | None]
_Summaries = dict[str, dict[str, Any]]

_OF_THE_SCENARIO = ("peak", "days_above", "reproduction")
_DETAILED = ("average_effect", *_OF_THE_SCENARIO, "days_in_force", "cost", "cost_per_avoided")

COLUMNS: dict[str, type] = {
    "outcome": str,
    "start": date,
    "end": date,
    **dict.fromkeys([*interval_columns(OVERALL), "probability_of_decrease"], float),
    **dict.fromkeys(["grade", "sentence", "cautions"], str),
    **dict.fromkeys([*interval_columns(_DETAILED), "probability_above"], float),
}
"""A row leaves out those that it has no number for."""

_KEYS = {name: interval_columns([name]) for name in (*OVERALL, *_DETAILED)}


def totals(scenarios: Sequence[Resolved], forecaster: Forecaster) -> list[list[Row] | NonFinite]:
    """For each scenario, a row an outcome, or the reason why it alone failed."""
    groups: defaultdict[Cover, dict[str, Alternative]] = defaultdict(dict)
    found: dict[tuple[Cover, str], _Summaries | None] = {}
    for resolved in scenarios:
        if _needs_every_step(resolved):
            found[resolved.scope.over, resolved.digest] = _in_detail(resolved, forecaster)
        else:
            groups[resolved.scope.over][resolved.digest] = resolved.alternative
    for over, group in groups.items():
        summaries = _at_once(forecaster, over, [*group.values()])
        found |= {(over, digest): one for digest, one in zip(group, summaries, strict=True)}
    return [_rows(one, found[one.scope.over, one.digest]) for one in scenarios]


def _needs_every_step(resolved: Resolved) -> bool:
    """Others need only their sums, which never leave the device and are several times faster."""
    scope, kinds = resolved.scope, {outcome.kind for outcome in resolved.record.outcome_types}
    asks_more = scope.thresholds or scope.generation_days or scope.prices or resolved.against
    # Outside epidemics, `average_effect` is the figure that analysts report.
    averages = resolved.card.dynamics == "persistence" or "rate" in kinds
    return bool(asks_more or resolved.alternative.rules or averages)


def _at_once(
    forecaster: Forecaster, over: Cover, alternatives: list[Alternative]
) -> list[_Summaries | None]:
    sums = totals_of(forecaster, over, alternatives)
    finite = np.isfinite(sums.baseline + sums.effect).all(axis=(1, 2))
    summaries = summaries_of(sums, forecaster.credited, over.record)
    return [one if usable else None for one, usable in zip(summaries, finite, strict=True)]


def _in_detail(resolved: Resolved, forecaster: Forecaster) -> _Summaries | None:
    try:
        found = compute(resolved, forecaster)
    except NonFinite:
        return None
    summaries = by_outcome(found.measures, resolved.record)
    for numbers in summaries.values():
        numbers["probability_above"] = numbers.get("days_above", {}).get("probability_scenario")
        numbers |= {name: numbers[name]["scenario"] for name in _OF_THE_SCENARIO if name in numbers}
        if found.cost is not None:
            numbers["cost"] = named(found.cost)
        if found.days_in_force is not None and found.days_in_force.size:
            numbers["days_in_force"] = named(found.days_in_force[:, -1])
    return summaries


def _rows(resolved: Resolved, summaries: _Summaries | None) -> list[Row] | NonFinite:
    if summaries is None:
        return NonFinite(DIVERGED)
    grounds = evidence(resolved, summaries)
    graded: _Summaries = {
        name: numbers | {"grade": joint_grade(resolved, grounds, name)}
        for name, numbers in summaries.items()
    }
    told, rows, start, end = cautions(resolved, graded), [], resolved.start, resolved.end
    for outcome in resolved.record.outcome_types:
        numbers = graded[outcome.name]
        row: Row = {
            "outcome": outcome.name,
            "start": start,
            "end": end,
            "probability_of_decrease": numbers["probability_of_decrease"],
            "probability_above": numbers.get("probability_above"),
            "grade": numbers["grade"],
            "sentence": Telling(resolved, outcome).sentence(numbers),
            "cautions": " ".join(one["text"] for one in for_outcome(told, outcome.name)) or None,
        }
        for name, keys in _KEYS.items():
            if name in numbers:
                bounds = numbers[name] or dict.fromkeys(BOUNDS)
                row.update(zip(keys, bounds.values(), strict=True))
        rows.append(row)
    return rows
