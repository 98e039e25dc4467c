"""The recorded calendar, with some of the policies taken out of a window and regions."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from model.core.card import Card
from model.core.errors import InvalidInput, TooLarge
from model.core.forecaster import Alternative
from model.core.panel import Panel
from model.core.spans import OPEN
from model.decisions.request import AttributionRequest
from model.decisions.shares.shapley import Coalition
from model.scenarios.calendar.operations import Remove
from model.scenarios.calendar.window import choose_window
from model.scenarios.calendar.world import World
from model.scenarios.data.record import record_for
from model.scenarios.data.scope import cover_of
from model.scenarios.limits import MAX_ATTRIBUTED_POLICIES
from model.scenarios.resolve import Resolved, Setting, first_change


class Removals:
    def __init__(self, request: AttributionRequest, panel: Panel, card: Card) -> None:
        record = record_for(request, panel, card)
        date_of = record.grid.date_of
        end = request.end or (None if request.start else date_of(record.as_of))
        self.over, self._regions = cover_of(record, request.regions, "regions"), request.regions
        self.policies = record.policies.each(request.policies or (), "policies")
        began = OPEN
        if card.dynamics == "persistence":
            # What a law did in its first years would otherwise stay in every world.
            lifted = Remove(op="remove", policy=request.policies, regions=request.regions)
            began = first_change(record, card, [World(record, [lifted])])
        window = choose_window(record, card, request.start, end, began)
        self.setting = Setting(request, panel, card, record, window)
        if not self.policies:
            self.policies = np.unique(self.without(None).differences.policy).tolist()
        if not self.policies:
            raise InvalidInput(
                f"No policy was in force there from {date_of(window.start)} to "
                f"{date_of(window.end)}. Choose other days or regions.",
                "start",
                date_of(window.start).isoformat(),
            )
        if len(self.policies) > MAX_ATTRIBUTED_POLICIES:
            raise TooLarge(
                f"An attribution takes {MAX_ATTRIBUTED_POLICIES} policies, not "
                f"{len(self.policies)}. List those that matter in `policies`.",
                "policies",
            )
        self.names = [record.policies.names[policy] for policy in self.policies]

    def without(self, names: Sequence[str] | None) -> Resolved:
        start = self.setting.record.grid.first_date_in(self.setting.window.start)
        policies = None if names is None else tuple(names)
        edit = Remove(op="remove", policy=policies, regions=self._regions, start=start)
        return self.setting.resolve([edit], over=self._regions)

    def alternatives(self, coalitions: Iterable[Coalition]) -> Iterator[Alternative]:
        """For each coalition, the calendar in which only its members are kept."""
        bare = self.without(self.names).alternative
        for coalition in coalitions:
            kept = np.isin(bare.changes.policy, [self.policies[member] for member in coalition])
            yield replace(bare, changes=bare.changes.take(~kept))
