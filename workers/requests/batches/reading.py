"""Reading a batch's JSON. As objects, its scenarios would take fifteen times their text's room."""

import json
from typing import Any

from msgspec import DecodeError, Raw, Struct, ValidationError
from msgspec.json import Decoder

from model.core.errors import InvalidInput, TooLarge
from workers.settings import MEGABYTE

MAX_PART_MB = 4
"""Of one scenario or sweep, as for a scenario that is asked alone."""


class _Names(Struct):
    model: Any = None
    dataset: Any = None


_FIELDS, _ITEMS, _NAMES = Decoder(dict[str, Raw]), Decoder(list[Raw]), Decoder(_Names)


def read_batch(body: bytes) -> dict[str, Any]:
    """The request's fields, with each listed scenario left as its own piece of the text."""
    try:
        fields = _FIELDS.decode(body.decode(json.detect_encoding(body)))
        return {name: _read_field(name, text) for name, text in fields.items()}
    except ValidationError as error:
        raise InvalidInput("The request must be a JSON object, in braces.") from error
    except (DecodeError, ValueError, RecursionError) as error:
        raise InvalidInput(f"The body is not valid JSON. {error}.") from error


def names_in(scenario: Raw) -> tuple[str, str | None]:
    """Its model and dataset. Whatever else is wrong with it is found when it is run."""
    try:
        names = _NAMES.decode(scenario)
    except ValidationError:
        names = _Names()
    return str(names.model), None if names.dataset is None else str(names.dataset)


def _read_field(name: str, text: Raw) -> Any:
    listed = name == "scenarios" and memoryview(text)[0] == ord("[")
    parts = _ITEMS.decode(text) if listed else [text]
    if max(map(len, parts), default=0) > MAX_PART_MB * MEGABYTE:
        raise TooLarge(f"One part of a batch may take at most {MAX_PART_MB} MiB.", name)
    return parts if listed else json.loads(bytes(text))
