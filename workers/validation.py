"""Pydantic's complaints as errors that name the field, the value and the fix."""

from collections.abc import Mapping, Sequence
from typing import Any

from model.core.errors import InvalidInput, TooLarge, suggestion
from model.core.words import counted

_UNION_TAGS = {"remove", "add", "shift", "reorder", "swap", "scale", "assume", "rule"}


def explain(errors: Sequence[Mapping[str, Any]]) -> InvalidInput:
    """The first complaint. Of those on a union's members, the one that got furthest."""
    path = _path(errors[0]["loc"])
    error = max((e for e in errors[:20] if _path(e["loc"])[: len(path)] == path), key=_depth)
    field = ".".join(map(str, _path(error["loc"]))) or None
    value, context = error.get("input"), error.get("ctx", {})
    where = f"`{field}`" if field else "The request"
    match error["type"]:
        case "missing":
            return InvalidInput(f"{where} is required.", field)
        case "union_tag_not_found":
            fix = suggestion("", _UNION_TAGS)
            return InvalidInput(f"{where} needs an `op`. {fix}", f"{field}.op")
        case "union_tag_invalid":
            tag = context["tag"]
            # Answers word `remove` as "lift", whose nearest spelling does something else.
            fix = suggestion("remove" if tag.lower() == "lift" else tag, _UNION_TAGS)
            return InvalidInput(f"No op {tag!r} in {where}. {fix}", f"{field}.op", tag)
        case "too_long":
            limit, count = context["max_length"], context["actual_length"]
            return TooLarge(f"{where} may have at most {limit:,} items.", field, count)
        case "too_short":
            least = counted(context["min_length"], "item")
            return InvalidInput(f"{where} must have at least {least}.", field, value)
        case "string_type" if isinstance(value, list):
            return InvalidInput(f"{where} must be one name, not a list.", field, value)
        case "dict_type":
            message = f"{where} must give a value for each name, in curly brackets."
            return InvalidInput(message, field, value)
        case "value_error":
            reason = str(context["error"])
            return InvalidInput(f"{where}: {reason}" if field else reason, field, value)
        case "tuple_type" | "list_type":
            return InvalidInput(f"{where} must be a list, in square brackets.", field, value)
        case kind if kind.startswith("date_"):
            message = f"{where} must be a real date, written like 2020-09-01{_given(value)}."
            return InvalidInput(message, field, value)
    message = error["msg"].replace("Input should", "must", 1)
    joint = " " if message.startswith("must") else ": "
    return InvalidInput(f"{where}{joint}{message}{_given(value)}.", field, value)


def _path(location: Sequence[str | int]) -> list[str | int]:
    """Without the names that pydantic gives to the members of unions."""
    return [
        part
        for part in location
        if isinstance(part, int)
        or not (part in _UNION_TAGS or part == "str" or "[" in part or part.startswith("DayRange"))
    ]


def _depth(error: Mapping[str, Any]) -> tuple[int, bool]:
    return len(_path(error["loc"])), not error["type"].endswith("_type")


def _given(value: object) -> str:
    return f", not {value!r:.80}" if isinstance(value, str | int | float) else ""
