"""A base scenario and a sweep, as a list that is never built."""

from collections.abc import Sequence
from math import prod

import numpy as np

from model.core.card import Card
from model.core.errors import InvalidInput, TooLarge
from model.core.panel import Panel
from model.scenarios.calendar.edits import Draft
from model.scenarios.calendar.window import choose_window
from model.scenarios.data.lookup import Lookup
from model.scenarios.data.record import record_for
from model.scenarios.data.scope import scope_of
from model.scenarios.limits import MAX_BATCH
from model.scenarios.request import DayRange, Scenario, Sweep

_NEEDS = {"days": "shift", "factor": "scale", "on_above": "rule", "off_below": "rule"}
"""The only edit that has each of these fields."""


class Swept:
    """Policies vary slowest, then regions, then the numbers."""

    def __init__(self, base: Scenario, sweep: Sweep, panel: Panel, card: Card) -> None:
        record = record_for(base, panel, card)
        days = sweep.days
        axes: dict[str, Sequence[str | float] | None] = {
            "policy": _names(sweep.policies, record.policies, "sweep.policies"),
            "region": _names(sweep.regions, record.regions, "sweep.regions"),
            "days": range(days.start, days.end + 1, days.step)
            if isinstance(days, DayRange)
            else days,
            "factor": sweep.factor,
            "on_above": sweep.on_above,
            "off_below": sweep.off_below,
        }
        self._base = base
        self._axes = {name: values for name, values in axes.items() if values is not None}
        self._edit = _edit_to_vary(base, sweep.edit, set(map(_field, self._axes)))
        self.columns = {name: type(values[0]) for name, values in self._axes.items()}
        if len(self) > MAX_BATCH:
            sizes = " x ".join(f"{len(values):,}" for values in self._axes.values())
            raise TooLarge(
                f"This sweep has {sizes} = {len(self):,} scenarios, and a batch holds "
                f"{MAX_BATCH:,}. Split it.",
                "sweep",
                len(self),
            )
        # A mistake in the base would fail every scenario, so it is refused once, here.
        Draft(record, self[0].edits)
        Draft(record, base.against or (), "against")
        scope_of(base, record, card)
        latest = record.grid.step_of(base.end) if base.end else record.as_of
        choose_window(record, card, base.start, base.end, latest)

    def __len__(self) -> int:
        return prod(len(values) for values in self._axes.values())

    def __getitem__(self, index: int) -> Scenario:
        update = {
            _field(name): (value,) if name == "region" else value
            for name, value in self.labels(index).items()
        }
        edits = list(self._base.edits)
        edits[self._edit] = edits[self._edit].model_copy(update=update)
        return self._base.model_copy(update={"edits": tuple(edits)})

    def labels(self, index: int) -> dict[str, str | float]:
        """The value that each swept axis takes."""
        shape = [len(values) for values in self._axes.values()]
        places = np.unravel_index(range(len(self))[index], shape)
        axes = zip(self._axes.items(), places, strict=True)
        return {name: values[int(place)] for (name, values), place in axes}


def _field(axis: str) -> str:
    """The field of an edit that an axis sets."""
    return "regions" if axis == "region" else axis


def _names(given: str | tuple[str, ...] | None, lookup: Lookup, field: str) -> list[str] | None:
    if given is None:
        return None
    if isinstance(given, str):
        return list(lookup.names)
    return list(dict.fromkeys(lookup.spelt(name, field) for name in given))


def _edit_to_vary(base: Scenario, chosen: int | None, fields: set[str]) -> int:
    able = [n for n, edit in enumerate(base.edits) if fields <= type(edit).model_fields.keys()]
    wanted = " and ".join(f"`{field}`" for field in sorted(fields))
    if not able:
        needed = [f"a `{op}`" for field, op in _NEEDS.items() if field in fields]
        fix = needed[0] if needed else "a `remove`, an `add` or a `shift`"
        message = f"The base scenario has no edit with {wanted} to sweep. Give it {fix}."
        raise InvalidInput(message, "base.edits")
    if chosen is not None and chosen not in able:
        message = f"The base scenario has no edit {chosen} with {wanted}. Use {able[-1]}."
        raise InvalidInput(message, "sweep.edit", chosen)
    return able[-1] if chosen is None else chosen
