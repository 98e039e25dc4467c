"""The audit record: who changed what is stored. Nothing ever removes a line of it."""

import getpass
from collections.abc import Sequence
from contextlib import suppress
from contextvars import ContextVar
from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, Literal

from pydantic import BaseModel, Field
from sqlalchemy import Connection, func, select

from workers.catalog.tables import events, keys
from workers.catalog.versions import mentions
from workers.store.home import Home

Action = Literal[
    "upload", "training", "import", "promotion", "deletion", "pruning", "key_created", "key_revoked"
]
Printable = Annotated[str, Field(pattern=r"^[^\x00-\x1f]+$", max_length=100)]
"""Text to look for. PostgreSQL cannot even compare a NUL."""


@dataclass(frozen=True)
class Actor:
    key: str | None = None
    """The id of the key that was used."""
    account: str | None = None
    """Of the operating system, where a command works on the home itself."""

    @classmethod
    def local(cls) -> "Actor":
        # A container may run under a user id that has no name.
        with suppress(KeyError, OSError):
            return cls(account=getpass.getuser())
        return cls()


actor: ContextVar[Actor] = ContextVar("actor")
"""For whom the request, command or job in hand is done."""


class Event(BaseModel):
    time: datetime
    action: Action
    subject: str = Field(description="The version as `name@N`, or the key's name.")
    detail: str | None
    caller: str = Field(description="The key's name, or the account that ran a local command.")
    key: str | None = Field(description="The id of the caller's key.")


_CALLER = func.coalesce(keys.c.name, "local account " + events.c.account, "no key")


def record(db: Connection, action: Action, subject: str, detail: str | None = None) -> None:
    """In the change's own transaction, so that neither is stored without the other."""
    values = {"action": action, "subject": subject, "detail": detail, **vars(actor.get(Actor()))}
    db.execute(events.insert(), values)


def list_events(
    home: Home,
    actions: Sequence[Action],
    subject: str | None,
    caller: str | None,
    offset: int,
    limit: int,
) -> list[Event]:
    query = select(events, _CALLER.label("caller")).outerjoin(keys, keys.c.id == events.c.key)
    if actions:
        query = query.where(events.c.action.in_(actions))
    if subject:
        query = query.where(mentions(events.c.subject, subject))
    if caller:
        names = keys.c.id, keys.c.name, events.c.account
        query = query.where(func.lower(caller).in_([func.lower(name) for name in names]))
    page = query.order_by(events.c.id.desc()).offset(offset).limit(limit)
    return [Event(**row._asdict()) for row in home.catalog.rows(page)]
