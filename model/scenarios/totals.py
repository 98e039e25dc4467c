"""Only the totals, for many scenarios at once."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date
from math import isnan

import numpy as np

from model.errors import NonFinite
from model.forecaster import Forecaster
from model.scenarios.draws import total_by_region
from model.scenarios.evidence import evidence, lowest
from model.scenarios.record import Record
from model.scenarios.resolve import Resolved
from model.scenarios.trajectories import OVERALL, summarise
from model.scenarios.window import Window

Row = dict[str, str | date | float | None]
_Summary = tuple[np.ndarray, np.ndarray]


def interval_columns(quantities: Sequence[str]) -> list[str]:
    return [name + bound for name in quantities for bound in ("", "_lower", "_upper")]


_NUMBERS = interval_columns(OVERALL)

COLUMNS: dict[str, type] = {
    "outcome": str,
    "start": date,
    "end": date,
    **dict.fromkeys([*_NUMBERS, "probability_of_decrease"], float),
    "grade": str,
}
"""`grade` is the lowest among the edited policies."""


def totals(scenarios: Sequence[Resolved], forecaster: Forecaster) -> list[list[Row] | NonFinite]:
    """For each scenario, a row an outcome, or the reason why it alone failed."""
    groups: defaultdict[tuple[Record, Window], dict[str, Resolved]] = defaultdict(dict)
    for resolved in scenarios:
        groups[resolved.record, resolved.window][resolved.digest] = resolved
    found = {
        (record, digest): summary
        for (record, _), group in groups.items()
        for digest, summary in zip(group, _summaries([*group.values()], forecaster), strict=True)
    }
    return [_rows(resolved, found[resolved.record, resolved.digest]) for resolved in scenarios]


def _summaries(group: list[Resolved], forecaster: Forecaster) -> Iterator[_Summary | NonFinite]:
    calendars = (resolved.calendar() for resolved in group)
    try:
        rollouts = forecaster.roll_out(group[0].record.history, calendars, group[0].window.start)
        yield from [
            summarise(total_by_region(rollout), resolved.edited)
            for resolved, rollout in zip(group, rollouts, strict=True)
        ]
    except NonFinite as error:
        if len(group) == 1:
            yield error
        else:
            for resolved in group:
                yield from _summaries([resolved], forecaster)


def _rows(resolved: Resolved, summary: _Summary | NonFinite) -> list[Row] | NonFinite:
    if isinstance(summary, NonFinite):
        return summary
    overall, decrease = summary
    grades = [item.grade for item in evidence(resolved)]
    numbers = np.vstack([overall.reshape(len(_NUMBERS), -1), decrease]).T.tolist()
    return [
        dict(
            zip(
                COLUMNS,
                [
                    outcome,
                    resolved.start,
                    resolved.end,
                    *(None if isnan(value) else value for value in values),
                    lowest(grades) if grades else None,
                ],
                strict=True,
            )
        )
        for outcome, values in zip(resolved.record.outcomes, numbers, strict=True)
    ]
