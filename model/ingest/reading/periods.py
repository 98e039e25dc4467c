"""Years, quarters, months and numbered weeks, as people write them."""

import re
from calendar import month_name
from datetime import date
from typing import NamedTuple

from epiweeks import Week

from model.core.grid import Step, TimeGrid
from model.ingest.options import WeekNumbers

_YEAR = r"(?P<year>(1[89]|2[01])\d\d)"
_MONTHS = {
    name[:letters].lower(): number
    for number, name in enumerate(month_name)
    for letters in (3, 4, 9)
    if name
}
_NUMBERS: tuple[tuple[Step, str], ...] = (
    ("quarter", r"q ?(?P<number>[1-4])"),
    ("week", r"(w|kw|wk|week) ?(?P<number>\d\d?)"),
    ("month", rf"m? ?(?P<number>\d\d?|{'|'.join(_MONTHS)})"),
)
_FORMS: list[tuple[Step, re.Pattern[str]]] = [
    ("year", re.compile(f"{_YEAR}(?P<number> 0)?")),
    # Five digits in a row are a spreadsheet's number for a day.
    *((step, re.compile(rf"(?!\d{{5}}$){_YEAR} ?{number}")) for step, number in _NUMBERS),
    *((step, re.compile(f"{number} {_YEAR}")) for step, number in _NUMBERS),
]


class Period(NamedTuple):
    step: Step
    first: date
    last: date


def period_of(text: str, weeks: WeekNumbers | None, bare_weeks: bool) -> Period | None:
    """`text` is in lower case, with spaces for marks. `2021 03` is a month unless `bare_weeks`."""
    for step, form in _FORMS:
        if not (found := form.fullmatch(text)):
            continue
        year, written = int(found["year"]), found["number"] or "1"
        number = 1 if step == "year" else _MONTHS.get(written) or int(written)
        if step == "week" or (step == "month" and bare_weeks and text.replace(" ", "").isdigit()):
            return _week(year, number, weeks)
        grid = TimeGrid(step, date(year - 1, 12, 31))
        period = Period(step, grid.first_date_in(number), grid.date_of(number))
        return period if period.last.year == year else None
    return None


def _week(year: int, number: int, weeks: WeekNumbers | None) -> Period | None:
    try:
        week = Week(year, number, "cdc" if weeks == "mmwr" else "iso")
    except ValueError:
        return None
    return Period("week", week.startdate(), week.enddate())
