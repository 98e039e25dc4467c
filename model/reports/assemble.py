"""An `answer.Answer` as JSON, written straight from arrays. Building the models costs far more."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import orjson

from model.core.words import duration, quoted
from model.reports.figures import in_line, shown
from model.reports.words.cautions import cautions
from model.reports.words.changes import changes, region_words
from model.reports.words.notes import notes, observed, standing_assumptions, unanswerable
from model.reports.words.question import question
from model.reports.words.sentence import Telling
from model.reports.words.summary import summary_words
from model.scenarios.answer import Evidence
from model.scenarios.calendar.world import clipped
from model.scenarios.evidence.grade import evidence, joint_grade
from model.scenarios.numbers.draws import BOUNDS, named
from model.scenarios.numbers.totals import by_outcome
from model.scenarios.resolve import Resolved
from model.scenarios.trajectories import BY_DATE, BY_REGION, Trajectories

Json = dict[str, Any]

FORMAT = 2
"""Releases before 0.3 stored answers without a `format`, and without most of their words."""
_CURRENT = b'{"format":%d,' % FORMAT

_OPTIONAL = dict.fromkeys(
    ("average_effect", "days_above", "growth", "reproduction", "readings", "cost_per_avoided")
)


def assemble(resolved: Resolved, trajectories: Trajectories, id: str) -> bytes:
    return _bytes(answer_of(resolved, trajectories, id))


def answer_of(resolved: Resolved, trajectories: Trajectories, id: str) -> Json:
    scenario, record, over = resolved.scenario, resolved.record, resolved.scope.over
    summaries = by_outcome(trajectories.measures, record)
    answer = {
        "id": id,
        "model": scenario.model,
        "dataset": scenario.dataset,
        "system": record.system,
        "step": resolved.card.step,
        "as_of": resolved.as_of,
        "start": resolved.start,
        "end": resolved.end,
        "over": None if over.is_whole else record.regions.of(over.regions),
        "summary": {name: _OPTIONAL | numbers for name, numbers in summaries.items()},
        "rules": _rules(resolved, trajectories),
        "cost": None if trajectories.cost is None else named(trajectories.cost),
        "evidence": [item.model_dump() for item in evidence(resolved, summaries)],
        "notes": [note.model_dump() for note in notes(resolved)],
        "changes": changes(resolved),
        "regions": _regions(resolved, trajectories),
        "series": _series(resolved, trajectories),
        "request": scenario.model_dump(exclude_none=True),
    }
    return _worded(answer, resolved)


def is_current(stored: bytes) -> bool:
    return stored.startswith(_CURRENT)


def upgraded(stored: bytes, resolved: Resolved) -> bytes:
    """An earlier release's answer with today's words added. All that it held stays as it was."""
    return _bytes(_worded(orjson.loads(stored), resolved))


def _bytes(answer: Json) -> bytes:
    return orjson.dumps(answer, option=orjson.OPT_SERIALIZE_NUMPY)


def _worded(answer: Json, resolved: Resolved) -> Json:
    grounds = [Evidence.model_construct(**item) for item in answer["evidence"]]
    population = resolved.record.population[resolved.scope.over.regions]
    for outcome in resolved.record.outcome_types:
        numbers = answer["summary"][outcome.name]
        about = (numbers, answer["regions"][outcome.name], answer.get("cost"))
        per_people = None
        if outcome.kind != "rate" and (population > 0).all():
            per_people = summary_words(Telling(resolved, outcome, per_people=True), *about)
            per_people["population"] = population.sum(dtype=np.float64)
        answer["summary"][outcome.name] = {
            **summary_words(Telling(resolved, outcome), *about),
            "kind": outcome.kind,
            "grade": joint_grade(resolved, grounds, outcome.name),
            **numbers,
            "per_100k": per_people,
        }
    return {
        "format": FORMAT,
        "question": question(resolved),
        "cautions": cautions(resolved, answer["summary"]),
        **answer,
        "assumptions": standing_assumptions(resolved),
    }


def _rules(resolved: Resolved, trajectories: Trajectories) -> list[Json]:
    if trajectories.days_in_force is None or trajectories.share_in_force is None:
        return []
    record, found = resolved.record, []
    rules = clipped(resolved.world.rules, resolved.card.history_steps, resolved.window.end)
    for (edit, rule), days, share in zip(
        rules, trajectories.days_in_force.T, trajectories.share_in_force, strict=True
    ):
        policy, regions = record.policies.names[rule.policy], resolved.covered(rule.regions)
        length = in_line(shown("", named(days), lambda count: duration(record.grid, count)))
        flags = np.isin(np.arange(len(record.regions.names)), regions)
        where = f"{'on average ' * (len(regions) > 1)}in {region_words(record, flags, 4)}"
        found.append(
            {
                "edit": edit,
                "policy": policy,
                "days": named(days),
                "share": _short(share),
                "sentence": f"The rule keeps {quoted(policy)} in force for {length} {where}.",
            }
        )
    return found


def _regions(resolved: Resolved, trajectories: Trajectories) -> Json:
    about = {
        "region": resolved.record.regions.names,
        "population": _short(resolved.record.population),
        "edited": resolved.edited,
        "unanswerable": unanswerable(resolved),
    }
    return {
        outcome: about | _bands(BY_REGION, trajectories.by_region[:, :, index])
        for index, outcome in enumerate(resolved.record.outcomes)
    }


def _series(resolved: Resolved, trajectories: Trajectories) -> Json:
    dates, over = resolved.dates, resolved.scope.over
    series: Json = {}
    for index, outcome in enumerate(resolved.record.outcome_types):
        values = observed(resolved)[index][:, over.regions]
        weights, absent = over.weights[index, over.regions], np.isnan(values)
        total, missing = np.full(len(dates), np.nan), np.zeros(len(dates), np.int64)
        missing[: len(values)] = absent.sum(axis=1)
        # A rate is the mean of the regions that reported.
        share = ~absent @ weights if outcome.kind == "rate" else 1
        reported = np.where(absent, 0, values) @ weights
        np.divide(reported, share, out=total[: len(values)], where=~absent.all(axis=1))
        series[outcome.name] = {
            "date": dates,
            "observed": _short(total),
            "missing": missing,
            **_bands(BY_DATE, trajectories.by_date[:, :, index]),
        }
        if (edited := trajectories.edited_by_date) is not None:
            series[outcome.name]["edited_regions"] = _bands(BY_DATE, edited[:, :, index])
    return series


def _bands(quantities: Sequence[str], intervals: np.ndarray) -> dict[str, dict[str, np.ndarray]]:
    return {
        quantity: dict(zip(BOUNDS, _short(bounds), strict=True))
        for quantity, bounds in zip(quantities, intervals, strict=True)
    }


def _short(values: np.ndarray) -> np.ndarray:
    """In float32, which halves the digits, unless that would round a whole number."""
    is_large = np.count_nonzero(abs(values) > 2**24)
    return np.ascontiguousarray(values, np.float64 if is_large else np.float32)
