"""Which table a sheet holds, and which column is which, where their names do not say."""

import re
from collections.abc import Collection

from model.ingest.options import TableName

_PLACES = "state|country|county|area|province|location|district|city|territory|unit|town|entity"
_HEADERS = {
    "date": r"(.*_)?(date|datum|fecha)(_.*)?|day|week(_end.*)?|month|quarter|period|time",
    "region": rf"({_PLACES}|region|jurisdiction|bundesland|place)(_?name|/region)?|name",
    "policy": r"(policy|measure|intervention|law|rule|restriction|npi)(_name|_type)?",
    "start": r"(date_)?(start|beg[iau]n|from|since|effective|enacted|introduced)(s|ed|_date|_on)?",
    "end": r"(date_)?(end|stop|to|until|expiry|lifted|repealed)(s|ed|_date|_on)?",
    "origin": r"(origin|from|source)(_.*)?",
    "destination": r"(destination|dest|to|target)(_.*)?",
    "weight": r"weight|flows?|trips|commuters|travell?ers|count|volume|value",
    "population": r"pop(ulation)?(_.*|\d+)?|inhabitants|residents",
}
ROLES: dict[TableName, tuple[str, ...]] = {
    "observations": ("date", "region", "system"),
    "policies": ("region", "policy", "start", "end", "level", "date", "system"),
    "regions": ("region", "name", "population", "lat", "lon", "system"),
    "flows": ("origin", "destination", "weight", "date", "system"),
}
"""What a column of each table can be, besides a measure of its own name."""

_TELLING: dict[TableName, tuple[str, ...]] = {
    "policies": ("policy", "start"),
    "flows": ("origin", "destination"),
    "observations": ("date", "region"),
    "regions": ("region", "population"),
}


def likely_column(role: str, columns: Collection[str]) -> str | None:
    """The first of the folded names that is usual for the role."""
    usual = (column for column in columns if re.fullmatch(_HEADERS.get(role, role), column))
    return role if role in columns else next(usual, None)


def likely_table(columns: Collection[str]) -> TableName | None:
    columns = ["date" if column == "year" else column for column in columns]
    fitting = (t for t, roles in _TELLING.items() if all(likely_column(r, columns) for r in roles))
    return next(fitting, None)
