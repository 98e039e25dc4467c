"""Only the totals, for many scenarios at once."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date

import numpy as np

from model.core.card import lowest
from model.core.errors import NonFinite
from model.core.forecaster import DIVERGED, Alternative, Forecaster, Totals
from model.scenarios.evidence import evidence
from model.scenarios.record import Record
from model.scenarios.resolve import Resolved
from model.scenarios.trajectories import OVERALL, summarise

Row = dict[str, str | date | float | None]
_Numbers = list[list[float | None]]
"""By outcome and column."""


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
    groups: defaultdict[Record, dict[str, Alternative]] = defaultdict(dict)
    for resolved in scenarios:
        groups[resolved.record][resolved.digest] = resolved.alternative
    found = {
        (record, digest): numbers
        for record, group in groups.items()
        for digest, numbers in zip(
            group, numbers_of(forecaster.totals(record.history, [*group.values()])), strict=True
        )
    }
    return [_rows(resolved, found[resolved.record, resolved.digest]) for resolved in scenarios]


def numbers_of(sums: Totals) -> list[_Numbers | None]:
    """For each alternative, unless it diverged."""
    overall, decrease = summarise(sums)
    table = np.vstack([overall.reshape(len(_NUMBERS), *decrease.shape), decrease[None]])
    numbers = np.ma.masked_invalid(table).transpose(1, 2, 0).tolist()
    finite = np.isfinite(sums.baseline + sums.effect).all(axis=(1, 2))
    return [rows if usable else None for rows, usable in zip(numbers, finite, strict=True)]


def _rows(resolved: Resolved, numbers: _Numbers | None) -> list[Row] | NonFinite:
    if numbers is None:
        return NonFinite(DIVERGED)
    grades = [item.grade for item in evidence(resolved)]
    window, grade = (resolved.start, resolved.end), lowest(grades) if grades else None
    return [
        dict(zip(COLUMNS, [outcome, *window, *values, grade], strict=True))
        for outcome, values in zip(resolved.record.outcomes, numbers, strict=True)
    ]
