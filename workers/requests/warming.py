"""Rehearsing a question on each champion, so that no caller pays for a model's first answer."""

from collections.abc import Callable
from datetime import timedelta

from sqlalchemy import select

from model.core.errors import WhatifError
from model.scenarios.request import Scenario
from workers.catalog.tables import champions, models
from workers.catalog.versions import ref_of
from workers.jobs.records import a_question_waits
from workers.logs import log
from workers.requests.answers import Inquiry
from workers.requests.pins import pin_versions
from workers.store.home import Home

PAUSE_SECONDS = 0.5

_CHAMPIONS = (
    select(models.c.name, models.c.version)
    .join(
        champions, (champions.c.name == models.c.name) & (champions.c.version == models.c.version)
    )
    .order_by(models.c.created.desc())
)


class Warmer:
    def __init__(self, home: Home, answer: Callable[[Inquiry], None] | None = None) -> None:
        """Without `answer`, as in an API process, only the data is made ready."""
        self._home, self._answer = home, answer
        self._newest = _CHAMPIONS.limit(home.settings.warm_models)
        self._tried: set[str] = set()

    def catch_up(self) -> None:
        """Rehearse on each champion once, but never while a real question waits."""
        refs = [ref_of(row) for row in self._home.catalog.rows(self._newest)]
        self._tried.intersection_update(refs)
        for ref in refs:
            if ref not in self._tried and not a_question_waits(self._home):
                self._tried.add(ref)
                self._warm(ref)

    def start_over(self) -> None:
        self._tried.clear()

    def _warm(self, ref: str) -> None:
        try:
            inquiry = _rehearsal(self._home, ref)
            if self._answer:
                self._answer(inquiry)
                log.info("model is warm", model=ref)
        except WhatifError as error:
            log.warning("model could not be warmed", model=ref, reason=str(error))


def _rehearsal(home: Home, ref: str) -> Inquiry:
    """The last fortnight of the usual forecast: it needs all that is kept, and little else."""
    pin, card = pin_versions(home, ref, None)
    systems = pin.panel(home).systems
    plain: dict[str, object] = {
        "model": ref,
        "edits": [],
        "system": systems[0] if systems else None,
    }
    end = Inquiry.of(home, pin, card, Scenario.model_validate(plain)).resolved.end
    # Whatever is in force, one of the two changes it.
    edits = [
        {"op": op, "policy": policy.policy, "start": end - timedelta(days)}
        for policy in card.policies[:1]
        for op, days in (("remove", 13), ("add", 6))
    ]
    return Inquiry.of(
        home, pin, card, Scenario.model_validate(plain | {"edits": edits, "end": end})
    )
