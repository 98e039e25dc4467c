"""Scenarios on their way to an answer, and the answers that are stored."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import orjson
from sqlalchemy import Connection, bindparam, select

from model.core.card import Card
from model.reports.assemble import is_current, upgraded
from model.scenarios.request import Scenario
from model.scenarios.resolve import Resolved, resolve
from workers.catalog.database import AnyRow
from workers.catalog.tables import NOW, answers
from workers.errors import NotFound
from workers.jobs.records import Kind, is_id
from workers.jobs.submit import Order
from workers.requests.pins import Pin, pin_as_stored
from workers.store.home import Home

_BODY = select(answers.c.body).where(answers.c.id == bindparam("id"))
_ORIGIN = select(answers).where(answers.c.id == bindparam("id"))


@dataclass(frozen=True)
class Inquiry:
    """A scenario that is known to be answerable, and the keys of what it comes to."""

    pin: Pin
    scenario: Scenario
    resolved: Resolved

    @classmethod
    def of(cls, home: Home, pin: Pin, card: Card, scenario: Scenario) -> "Inquiry":
        pinned = pin.apply(scenario)
        return cls(pin, pinned, resolve(pinned, pin.panel(home), card))

    @cached_property
    def trajectory_key(self) -> str:
        """Shared by all edits that come to the same calendar."""
        return self.pin.key(self.resolved.digest)

    @cached_property
    def answer_id(self) -> str:
        """An answer also describes its own edits, so these count too."""
        return self.pin.key(self.resolved.digest, self.scenario.model_dump_json())

    def order(self, kind: Kind) -> Order:
        request, shared_as = self.pin.request(self.scenario), f"{kind}:{self.answer_id}"
        return Order(kind, self.pin.model, request, self.pin.folders, shared_as)


def hubverse_key(trajectory_key: str) -> str:
    return f"{trajectory_key}.hubverse"


def stored_answer(home: Home, answer_id: str) -> bytes | None:
    row = home.catalog.row(_BODY, id=answer_id)
    return row.body if row else None


def get_answer(home: Home, answer_id: str) -> bytes:
    """One that an earlier release stored is given today's words."""
    body: bytes = _find(home, _BODY, answer_id).body
    if is_current(body):
        return body
    pin, card, scenario = _as_asked(home, _find(home, _ORIGIN, answer_id))
    # Those releases summed every outcome as a count.
    card = card.model_copy(update={"outcome_types": []})
    return upgraded(body, Inquiry.of(home, pin, card, scenario).resolved)


def inquiry_behind(home: Home, answer_id: str) -> tuple[Inquiry, str]:
    """An answer's scenario, and the key under which its trajectories were stored."""
    row = _find(home, _ORIGIN, answer_id)
    return Inquiry.of(home, *_as_asked(home, row)), row.trajectories


def _as_asked(home: Home, row: AnyRow) -> tuple[Pin, Card, Scenario]:
    request = row.request
    if not is_current(row.body):
        # Earlier releases had another default window.
        stored = orjson.loads(row.body)
        request = request | {"start": stored["start"], "end": stored["end"]}
    scenario = Scenario.model_validate(request)
    return *pin_as_stored(home, scenario.model, scenario.dataset), scenario


def insert_answer(home: Home, db: Connection, inquiry: Inquiry, body: bytes) -> None:
    values = {
        "id": inquiry.answer_id,
        "model": inquiry.pin.model,
        "dataset": inquiry.pin.dataset,
        "trajectories": inquiry.trajectory_key,
        "request": inquiry.scenario.model_dump(mode="json"),
        "body": body,
    }
    # An answer counts as old as its newest job, so that pruning leaves no job without its result.
    insert = home.catalog.upsert(answers)
    db.execute(insert.on_conflict_do_update(index_elements=["id"], set_={"created": NOW}), values)


def _find(home: Home, query: Any, answer_id: str) -> AnyRow:
    if is_id(answer_id) and (row := home.catalog.row(query, id=answer_id)):
        return row
    raise NotFound(
        f"No answer {answer_id!r}. If it was pruned, submit its scenario again.", "id", answer_id
    )
