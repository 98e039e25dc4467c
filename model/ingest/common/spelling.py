"""Lists and mappings typed as one line of text, as in a form or on a command line."""

import csv
import json
from typing import Any


def items_of(text: str) -> list[str]:
    """`a, b` or an item a line. Quotes go around an item that holds a comma."""
    rows = csv.reader(text.splitlines(), skipinitialspace=True)
    return [item.strip() for row in rows for item in row if item.strip()]


def pairs_of(text: str) -> Any:
    """`a=b, c=d`, or a JSON object."""
    if text.lstrip().startswith("{"):
        try:
            return json.loads(text)
        except (ValueError, RecursionError):
            raise ValueError("This is not JSON. Pairs such as a=b, c=d will do too.") from None
    pairs: dict[str, str] = {}
    for item in items_of(text):
        left, _, right = (part.strip() for part in item.rpartition("="))
        if not (left and right):
            raise ValueError(f"It takes pairs with = between them, not {item!r}.")
        if pairs.setdefault(left, right) != right:
            raise ValueError(f"It gives {left!r} two values. Keep one.")
    return pairs
