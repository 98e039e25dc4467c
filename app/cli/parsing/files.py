"""The files that a command reads a request from, and writes a reply to."""

import json
from collections import Counter
from pathlib import Path
from typing import IO, Annotated, Any

import typer

from model.core.errors import InvalidInput
from whatif.calls.saving import FORMATS

RequestFile = Annotated[
    typer.FileBinaryRead, typer.Argument(metavar="FILE", help="JSON, or - for standard input.")
]
TableFile = Annotated[
    Path | None, typer.Option(metavar="FILE", help=f"Save the table, as .{', .'.join(FORMATS)}.")
]
BriefFile = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Save a one-page brief, as HTML.")
]


def read_question(file: IO[bytes], *required: str) -> dict[str, Any]:
    """A request about one model."""
    question = read_request(file)
    if not isinstance(question, dict):
        raise InvalidInput(f"{file.name} must hold a JSON object, in curly brackets.")
    for key in ("model", *required):
        if key not in question:
            raise InvalidInput(f"{file.name} has no {key!r}, which is required.", key)
    return question


def read_request(file: IO[bytes]) -> Any:
    def once_each(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(fields := dict(pairs)) < len(pairs):
            [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
            raise InvalidInput(f"{file.name} has the key {key!r} twice in one object. Keep one.")
        return fields

    try:
        request = json.loads(file.read(), object_pairs_hook=once_each)
    except json.JSONDecodeError as error:
        if not error.doc.strip():
            raise InvalidInput(f"{file.name} is empty.") from error
        found = error.doc[error.pos :].partition("\n")[0].strip()[:30]
        raise InvalidInput(
            f"{file.name}, line {error.lineno}, column {error.colno}: not JSON at "
            f"{repr(found) if found else 'the end'}. {error.msg.removesuffix(' at')}. JSON takes "
            "straight double quotes, no comments, and no comma after a last item."
        ) from error
    except UnicodeDecodeError as error:
        raise InvalidInput(f"{file.name} is not UTF-8 text. Save it as UTF-8.") from error
    except (ValueError, RecursionError) as error:
        raise InvalidInput(f"{file.name} is nested too deeply, or a number is too long.") from error
    if not isinstance(request, dict | list):
        raise InvalidInput(f"{file.name} must hold a JSON object, in curly brackets.")
    return request


def check_targets(*targets: Path | None, source: IO[bytes] | None = None) -> None:
    """Find what would stop a file from being saved, before the work that fills it."""
    taken = {Path(source.name).resolve()} if source else set()
    for target in filter(None, targets):
        if target.is_dir():
            raise InvalidInput(f"{target} is a folder. Name a file.")
        if not target.parent.is_dir():
            raise InvalidInput(f"There is no folder {target.parent} to save {target.name} in.")
        if target.resolve() in taken:
            raise InvalidInput(f"{target} is named twice, and would be overwritten. Name another.")
        taken.add(target.resolve())
