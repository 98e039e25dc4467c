"""An `answer.Answer` as JSON, written straight from arrays. Building the models costs far more."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import orjson

from model.reports.changes import changes
from model.reports.notes import notes, observed, unanswerable
from model.reports.wording import effect_sentence
from model.scenarios.draws import BOUNDS, named
from model.scenarios.evidence import evidence
from model.scenarios.resolve import Resolved
from model.scenarios.trajectories import BY_DATE, BY_REGION, OVERALL, Trajectories


def assemble(resolved: Resolved, trajectories: Trajectories, id: str) -> bytes:
    scenario = resolved.scenario
    answer = {
        "id": id,
        "model": scenario.model,
        "dataset": scenario.dataset,
        "system": resolved.record.system,
        "step": resolved.card.step,
        "as_of": resolved.as_of,
        "start": resolved.start,
        "end": resolved.end,
        "summary": _summary(resolved, trajectories),
        "evidence": [item.model_dump() for item in evidence(resolved)],
        "notes": [note.model_dump() for note in notes(resolved)],
        "changes": changes(resolved),
        "regions": _regions(resolved, trajectories),
        "series": _series(resolved, trajectories),
        "request": scenario.model_dump(exclude_none=True),
    }
    return orjson.dumps(answer, option=orjson.OPT_SERIALIZE_NUMPY)


def _summary(resolved: Resolved, trajectories: Trajectories) -> dict[str, Any]:
    summary = {}
    for index, outcome in enumerate(resolved.record.outcomes):
        intervals = dict(zip(OVERALL, trajectories.overall[..., index], strict=True))
        summary[outcome] = {
            "sentence": effect_sentence(resolved, outcome, intervals["effect"].tolist()),
            **{
                k: None if np.isnan(bounds[0]) else named(bounds) for k, bounds in intervals.items()
            },
            "probability_of_decrease": trajectories.probability_of_decrease[index],
        }
    return summary


def _regions(resolved: Resolved, trajectories: Trajectories) -> dict[str, Any]:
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


def _series(resolved: Resolved, trajectories: Trajectories) -> dict[str, Any]:
    dates = [resolved.record.date_of(step) for step in resolved.window.steps]
    series = {}
    for index, values in enumerate(observed(resolved)):
        total, missing = np.full(len(dates), np.nan), np.zeros(len(dates), np.int64)
        missing[: len(values)] = np.isnan(values).sum(axis=1)
        total[: len(values)] = np.nansum(values, axis=1, dtype=np.float64)
        total[missing == values.shape[1]] = np.nan
        series[resolved.record.outcomes[index]] = {
            "date": dates,
            "observed": _short(total),
            "missing": missing,
            **_bands(BY_DATE, trajectories.by_date[:, :, index]),
        }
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
