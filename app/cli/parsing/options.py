"""Options made from the fields of a pydantic model, so that each is described and checked once."""

from collections.abc import Callable
from datetime import date
from functools import wraps
from inspect import Parameter, signature
from pathlib import Path
from types import UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

import typer
from pydantic import BaseModel
from pydantic.fields import FieldInfo

from model.core.errors import InvalidInput
from model.ingest.common.spelling import items_of, pairs_of

AsJson = Annotated[bool, typer.Option("--json", help="Print the whole reply as JSON.")]
DatasetRef = Annotated[
    str, typer.Argument(metavar="DATASET", help="NAME for its newest version, or NAME@N.")
]
Mirror = Annotated[
    Path | None,
    typer.Option(
        metavar="DIR",
        exists=True,
        file_okay=False,
        help="Read the sources from DIR/owner/repo/path instead of downloading them.",
    ),
]

_METAVARS = {tuple: "A,B,...", dict: "A=B,...", date: "DATE", int: "N", float: "X", Path: "FILE"}


def spread(command: Callable[..., None]) -> Callable[..., None]:
    """Replace each parameter that is a model by an option for each of its fields.

    The model is given only the options that were typed, so its `model_fields_set` tells which.
    """
    own = signature(command).parameters
    models = {name: each.annotation for name, each in own.items() if _is_model(each.annotation)}
    parameters = []
    for name, parameter in own.items():
        if name in models:
            parameters += [_option(*field) for field in models[name].model_fields.items()]
        else:
            parameters.append(parameter.replace(kind=Parameter.KEYWORD_ONLY))

    @wraps(command)
    def gather(**given: Any) -> None:
        for name, model in models.items():
            typed = {field: given.pop(field) for field in model.model_fields}
            given[name] = model(
                **{
                    field: _parsed(field, model.model_fields[field], value)
                    for field, value in typed.items()
                    if value is not None
                }
            )
        command(**given)

    gather.__signature__ = signature(command).replace(parameters=parameters)  # type: ignore[attr-defined]
    gather.__annotations__ = {each.name: each.annotation for each in parameters}
    return gather


def chosen(options: BaseModel) -> dict[str, Any]:
    """Only what was typed, since a default that is sent would override a remembered choice."""
    return options.model_dump(mode="json", exclude_unset=True)


def _is_model(annotation: Any) -> bool:
    return isinstance(annotation, type) and issubclass(annotation, BaseModel)


def _type_of(field: FieldInfo) -> tuple[Any, tuple[Any, ...]]:
    """The field's type, such as `tuple` or `Literal`, and its arguments."""
    kind = field.annotation
    if get_origin(kind) in (Union, UnionType):
        kind = get_args(kind)[0]
    return get_origin(kind) or kind, get_args(kind)


def _option(name: str, field: FieldInfo) -> Parameter:
    kind, arguments = _type_of(field)
    words = [field.description]
    if kind is dict and get_origin(arguments[1]) is Literal:
        words.append(f"B is {' or '.join(get_args(arguments[1]))}.")
    if kind is not bool and isinstance(field.default, str | int | float):
        words.append(f"Default: {field.default}.")
    option = typer.Option(
        f"--{name.replace('_', '-')}",
        help=" ".join(filter(None, words)),
        metavar="|".join(arguments) if kind is Literal else _METAVARS.get(kind, name.upper()),
    )
    typed: Any = bool if kind is bool else list[str] if kind in (tuple, dict) else str
    annotation = Annotated[typed | None, option]
    return Parameter(name, Parameter.KEYWORD_ONLY, default=None, annotation=annotation)


def _parsed(name: str, field: FieldInfo, value: Any) -> Any:
    """A list may be given with commas, by repeating its option, or empty as ''."""
    kind, _ = _type_of(field)
    if kind not in (tuple, dict):
        return value
    if kind is tuple:
        return items_of("\n".join(value))
    try:
        return pairs_of("\n".join(value))
    except ValueError as error:
        raise InvalidInput(f"`{name}`: {error}") from error
