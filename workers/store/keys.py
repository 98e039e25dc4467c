"""API keys. A key is 256 random bits, so a plain hash protects it as well as a slow one."""

import hashlib
import secrets
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from pydantic import BaseModel
from sqlalchemy import select

from model.core.errors import InvalidInput, suggestion
from workers.catalog.tables import NOW, keys
from workers.errors import Conflict, NotFound
from workers.store.audit import record
from workers.store.home import Home

Role = Literal["analyst", "operator"]


class Key(BaseModel):
    id: str
    name: str
    role: Role
    created: datetime
    revoked: datetime | None


@dataclass(frozen=True)
class Keyring:
    """`required` stays true once a key has been made, so revoking never opens the server."""

    required: bool
    active: dict[str, Key]

    def find(self, secret: str) -> Key | None:
        return self.active.get(_hash(secret))


def create_key(home: Home, name: str, role: Role) -> tuple[Key, str]:
    """Make a key. Its secret is returned here and stored nowhere."""
    if not (0 < len(name) <= 64 and name.isprintable()):
        raise InvalidInput("Name the key with 1 to 64 printable characters.", "name", name)
    secret = f"whatif_{secrets.token_urlsafe(32)}"
    values = {"id": secrets.token_hex(4), "name": name, "role": role, "hash": _hash(secret)}
    with home.catalog.change() as db:
        in_use = db.scalars(select(keys.c.name).where(keys.c.revoked.is_(None))).all()
        if name.casefold() in map(str.casefold, in_use):
            raise Conflict(f"A key named {name!r} is in use. Revoke it, or choose another name.")
        row = db.execute(keys.insert().values(values).returning(keys)).one()
        record(db, "key_created", name, f"It is an {role}'s key, with the id {row.id}.")
    return Key(**row._asdict()), secret


def revoke_key(home: Home, name_or_id: str) -> Key:
    key = keys_called(name_or_id, [key for key in list_keys(home) if not key.revoked])[0]
    with home.catalog.change() as db:
        record(db, "key_revoked", key.name, f"It had the id {key.id}.")
        revoke = keys.update().where(keys.c.id == key.id).values(revoked=NOW)
        return Key(**db.execute(revoke.returning(keys)).one()._asdict())


def keys_called(name_or_id: str, among: list[Key]) -> list[Key]:
    """Several, where a revoked key's name was used again. Letter case matters only in a tie."""
    exact = [key for key in among if name_or_id in (key.id, key.name)]
    if found := exact or [key for key in among if key.name.casefold() == name_or_id.casefold()]:
        return found
    hint = suggestion(name_or_id, [key.name for key in among])
    raise NotFound(f"No key {name_or_id!r} is in use. {hint}", "key", name_or_id)


def list_keys(home: Home) -> list[Key]:
    rows = home.catalog.rows(keys.select().order_by(keys.c.created))
    return [Key(**row._asdict()) for row in rows]


def read_keyring(home: Home) -> Keyring:
    rows = home.catalog.rows(keys.select())
    return Keyring(bool(rows), {row.hash: Key(**row._asdict()) for row in rows if not row.revoked})


def _hash(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()
