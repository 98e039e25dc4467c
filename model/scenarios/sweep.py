"""A base scenario and a sweep, as a list that is never built."""

from collections.abc import Sequence
from math import prod

import numpy as np

from model.core.card import Card
from model.core.errors import InvalidInput, TooLarge
from model.core.panel import Panel
from model.scenarios.calendar.edits import Draft
from model.scenarios.limits import MAX_BATCH
from model.scenarios.lookup import Lookup
from model.scenarios.record import record_for
from model.scenarios.request import DayRange, Scenario, Sweep
from model.scenarios.window import choose_window

_FIELDS = {"policy": "policy", "region": "regions", "days": "days"}
"""The field of an edit that each axis sets."""


class Swept:
    """Policies vary slowest, then regions, then days."""

    def __init__(self, base: Scenario, sweep: Sweep, panel: Panel, card: Card) -> None:
        record = record_for(base, panel, card)
        days = sweep.days
        axes: dict[str, Sequence[str | int] | None] = {
            "policy": _names(sweep.policies, record.policies, "sweep.policies"),
            "region": _names(sweep.regions, record.regions, "sweep.regions"),
            "days": range(days.start, days.end + 1, days.step)
            if isinstance(days, DayRange)
            else days,
        }
        self._base = base
        self._axes = {name: values for name, values in axes.items() if values is not None}
        self._edit = _edit_to_vary(base, sweep.edit, {_FIELDS[name] for name in self._axes})
        self.columns = {name: int if name == "days" else str for name in self._axes}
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
        choose_window(
            record, base.start, base.end, record.step_of(base.end) if base.end else record.as_of
        )

    def __len__(self) -> int:
        return prod(len(values) for values in self._axes.values())

    def __getitem__(self, index: int) -> Scenario:
        update = {
            _FIELDS[name]: (value,) if name == "region" else value
            for name, value in self.labels(index).items()
        }
        edits = list(self._base.edits)
        edits[self._edit] = edits[self._edit].model_copy(update=update)
        return self._base.model_copy(update={"edits": tuple(edits)})

    def labels(self, index: int) -> dict[str, str | int]:
        """The value that each swept axis takes."""
        shape = [len(values) for values in self._axes.values()]
        places = np.unravel_index(range(len(self))[index], shape)
        axes = zip(self._axes.items(), places, strict=True)
        return {name: values[int(place)] for (name, values), place in axes}


def _names(given: str | tuple[str, ...] | None, lookup: Lookup, field: str) -> list[str] | None:
    if given is None:
        return None
    if isinstance(given, str):
        return list(lookup.names)
    return [lookup.names[index] for index in lookup.each(given, field)]


def _edit_to_vary(base: Scenario, chosen: int | None, fields: set[str]) -> int:
    able = [n for n, edit in enumerate(base.edits) if fields <= type(edit).model_fields.keys()]
    wanted = " and ".join(f"`{field}`" for field in sorted(fields))
    if not able:
        fix = "a `shift`" if "days" in fields else "a `remove`, an `add` or a `shift`"
        message = f"The base scenario has no edit with {wanted} to sweep. Give it {fix}."
        raise InvalidInput(message, "base.edits")
    if chosen is not None and chosen not in able:
        message = f"The base scenario has no edit {chosen} with {wanted}. Use {able[-1]}."
        raise InvalidInput(message, "sweep.edit", chosen)
    return able[-1] if chosen is None else chosen
