"""A question in words. No part of it is ever cut short."""

from collections.abc import Sequence
from datetime import date
from typing import Any

from model.core.words import counted, duration, listed, long_date, period, quoted
from model.reports.figures import exact, figure
from model.scenarios.calendar.operations import (
    Add,
    Assume,
    Edit,
    Follow,
    Remove,
    Reorder,
    Scale,
    Shift,
    Swap,
    policies_of,
)
from model.scenarios.calendar.steps import whole_steps
from model.scenarios.data.record import PEOPLE, Record
from model.scenarios.resolve import Resolved

NO_EDIT = "Leave every policy as it stands"


def question(resolved: Resolved) -> dict[str, Any]:
    """An `answer.Wording`."""
    scenario, window = resolved.scenario, resolved.window
    edits = [describe(edit, resolved) for edit in scenario.edits]
    against = [describe(edit, resolved) for edit in scenario.against or ()]
    text = "; ".join(edits) or NO_EDIT
    return {
        "edits": edits,
        "against": against or None,
        "over": places(resolved.record, scenario.over),
        "period": period(resolved.record.grid, window.start, window.end),
        "text": f"{text}. The baseline: {'; '.join(against)}" if against else text,
    }


def places(record: Record, names: Sequence[str] | None) -> str:
    """Regions and groups as they were typed, by their full names."""
    if names is None:
        only, *others = record.regions.names[:2]
        return "all regions" if others else record.label(only)
    spelt = dict.fromkeys(record.regions.spelt(name, "regions") for name in names)
    return listed([record.label(name) for name in spelt], most=None)


def describe(edit: Edit, resolved: Resolved) -> str:
    """An edit as an instruction."""
    record = resolved.record
    names = [quoted(record.policies.spelt(name, "policy")) for name in policies_of(edit) or ()]
    what = listed(names, most=None) if names else "every policy"
    where, when = f"in {places(record, edit.regions)}", _days(edit.start, edit.end)
    begun = f" (for starts {when})" if edit.start or edit.end else ""
    match edit:
        case Remove():
            return f"Lift {what} {where} {when}"
        case Add():
            return f"Add {what}{_at(edit.level)} {where} {when}"
        case Scale():
            return f"Hold {what} at {exact(100 * edit.factor)}% of its strength {where} {when}"
        case Shift():
            way = f"{_length(record, edit.days)} {'earlier' if edit.days < 0 else 'later'}"
            return f"{'Move' if edit.keep_length else 'Start'} {what} {way} {where}{begun}"
        case Reorder():
            order = (" with " if edit.gap_days == 0 else " before ").join(names)
            gap = f", {_length(record, edit.gap_days)} apart," if edit.gap_days else ""
            return f"{'Move' if edit.keep_length else 'Start'} {order}{gap} {where}{begun}"
        case Swap():
            return f"Swap {'' if edit.keep_length else 'the starts of '}{what} {where}{begun}"
        case Assume():
            return f"Assume that {assumed(edit, resolved)} {where} {when}"
        case Follow():
            return f"Impose {what}{_at(edit.level)} {_trigger(edit, resolved)}, {where} {when}"


def assumed(edit: Assume, resolved: Resolved) -> str:
    ratio = " to ".join(dict.fromkeys(figure(bound, 6) for bound in edit.ratio))
    card = resolved.card
    what = (
        "transmission" if card.dynamics == "contagion" else listed([*map(card.said, card.outcomes)])
    )
    return f"{quoted(edit.name)} multiplies {what} by {ratio}"


def _trigger(rule: Follow, resolved: Resolved) -> str:
    record = resolved.record
    outcome = record.outcome_types[record.outcome_names.one(rule.outcome, "outcome")]
    unit = ""
    if outcome.kind == "count":
        unit = f" per {PEOPLE:,} in a {record.grid.step if record.grid.by_month else 'week'}"
    least = ""
    if rule.shortest_days > 1:
        least = f", for at least {_length(record, rule.shortest_days)} each time"
    return (
        f"when the figure for {resolved.card.said(outcome.name)} passes "
        f"{exact(rule.on_above)}{unit}{least}, "
        f"and lift it when that falls under {exact(rule.off_below)}"
    )


def _at(level: float | None) -> str:
    return f" at level {exact(level)}" if level else ""


def _length(record: Record, days: int) -> str:
    if whole_steps(record.grid, days):
        return duration(record.grid, abs(days))
    return counted(abs(days), "day")


def _days(start: date | None, end: date | None) -> str:
    if start is None:
        return f"up to {long_date(end)}" if end else "throughout"
    if start == end:
        return f"on {long_date(start)}"
    return f"from {long_date(start)}" + (f" to {long_date(end)}" if end else " onward")
