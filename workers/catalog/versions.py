"""Names and numbered versions, as datasets and models share them: `us-covid@3`."""

import re
from typing import Annotated

from pydantic import AfterValidator, Field
from sqlalchemy import ColumnElement, Connection, Table, func, or_, select

from model.core.errors import suggestion
from workers.catalog.database import AnyRow, Catalog
from workers.catalog.tables import champions, deletions, models
from workers.errors import NotFound

_NAME = r"[A-Za-z0-9][A-Za-z0-9._-]{0,63}"
_REF = re.compile(rf"({_NAME})(?:@([0-9]{{1,9}}))?")


def _check_name(name: str) -> str:
    if not re.fullmatch(_NAME, name):
        raise ValueError(
            "A name has up to 64 letters, digits, dots, hyphens and underscores, and starts with "
            "a letter or digit, such as 'us-covid'."
        )
    return name


Name = Annotated[
    str, AfterValidator(_check_name), Field(json_schema_extra={"pattern": f"^{_NAME}$"})
]


NameOrVersion = Annotated[str, Field(pattern=f"^{_NAME}(@[0-9]{{1,9}})?$")]


def ref_of(row: AnyRow) -> str:
    return f"{row.name}@{row.version}"


def stored_name(db: Connection, table: Table, typed: str) -> str:
    """A name keeps its first spelling, whatever the letter case in which it is typed later."""
    alike = select(table.c.name).where(func.lower(table.c.name) == typed.lower())
    # A catalog may hold two names that differ in case alone, and each must stay within reach.
    return db.scalar(alike.order_by(table.c.name != typed, table.c.created).limit(1)) or typed


def newest_version(db: Connection, table: Table, name: str) -> int:
    """Zero when there is none."""
    return db.execute(select(func.max(table.c.version)).where(table.c.name == name)).scalar() or 0


def next_version(db: Connection, table: Table, name: str) -> int:
    """No number is used twice: pruning spares the newest version, and deletions are remembered."""
    deleted = select(func.max(deletions.c.version)).where(
        deletions.c.kind == table.name, func.lower(deletions.c.name) == name.lower()
    )
    return max(newest_version(db, table, name), db.scalar(deleted) or 0) + 1


def mentions(column: ColumnElement[str], typed: str) -> ColumnElement[bool]:
    """Whether text such as "a@1" or "a@1, b@2" holds that version, or any version of that name."""
    listed = func.lower(" " + column + ",")
    either = (listed.contains(f" {typed.lower()}{end}", autoescape=True) for end in ",@")
    return or_(*either)


def find_version(catalog: Catalog, table: Table, ref: str) -> AnyRow:
    """A bare name means a model's champion, or a dataset's newest version."""
    kind = table.name.removesuffix("s")
    name = ref.partition("@")[0]
    if parts := _REF.fullmatch(ref):
        with catalog.connect_to_read() as db:
            name = stored_name(db, table, name)
        query = table.select().where(table.c.name == name)
        if parts[2]:
            query = query.where(table.c.version == int(parts[2]))
        elif table is models:
            champion = select(champions.c.version).where(champions.c.name == name)
            query = query.where(table.c.version == champion.scalar_subquery())
        if row := catalog.row(query.order_by(table.c.version.desc()).limit(1)):
            return row
    known = catalog.rows(select(table.c.name, table.c.version).order_by(table.c.version))
    if versions := [ref_of(row) for row in known if row.name == name]:
        hint = f"Its latest versions are {', '.join(versions[-5:])}."
    else:
        hint = suggestion(name, {row.name for row in known})
    raise NotFound(f"No {kind} {ref!r}. {hint}", kind, ref)
