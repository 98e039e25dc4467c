"""Edits and numbers as the brief words them."""

from collections.abc import Mapping
from datetime import date

import numpy as np

from model.core.words import listed, long_date
from model.scenarios.request import Add, Edit, Remove, Reorder, Shift


def spaced(name: str) -> str:
    return name.replace("_", " ")


def figure(value: float, digits: int = 2, *, signed: bool = False) -> str:
    """To so many significant figures."""
    size = float(f"{abs(value):.{digits}g}")
    text = f"{size:,.0f}" if size >= 100 else np.format_float_positional(size, trim="-")
    return ("\N{MINUS SIGN}" if value < 0 else "+" if signed and value > 0 else "") + text


def describe(edit: Edit, names: Mapping[str, str]) -> str:
    """An edit as an instruction. `names` holds the full names of regions."""
    regions = [names.get(region, region) for region in edit.regions or ()]
    where = f"in {listed(regions)}" if regions else "in all regions"
    match edit:
        case Remove():
            what = _quoted(edit.policy) if edit.policy else "every policy"
            return f"Lift {what} {where} {_days(edit.start, edit.end)}"
        case Add():
            level = f" at level {edit.level:g}" if edit.level else ""
            return f"Add {_quoted(edit.policy)}{level} {where} {_days(edit.start, edit.end)}"
        case Shift():
            verb, way = (
                "Move" if edit.keep_length else "Start",
                "earlier" if edit.days < 0 else "later",
            )
            return f"{verb} {_quoted(edit.policy)} {_count(edit.days)} {way} {where}{_begun(edit)}"
        case Reorder():
            order = (" with " if edit.gap_days == 0 else " before ").join(
                map(_quoted, edit.policies)
            )
            gap = f", {_count(edit.gap_days)} apart," if edit.gap_days else ""
            return f"{'Move' if edit.keep_length else 'Start'} {order}{gap} {where}{_begun(edit)}"


def _quoted(policy: str) -> str:
    return f"“{spaced(policy)}”"


def _count(days: int) -> str:
    return f"{abs(days)} day{'' if abs(days) == 1 else 's'}"


def _begun(edit: Edit) -> str:
    return f" (for starts {_days(edit.start, edit.end)})" if edit.start or edit.end else ""


def _days(start: date | None, end: date | None) -> str:
    if start is None:
        return f"up to {long_date(end)}" if end else "throughout"
    if start == end:
        return f"on {long_date(start)}"
    return f"from {long_date(start)}" + (f" to {long_date(end)}" if end else " onward")
