"""Multipart forms. They are read inside the route, so only after the caller's role is checked."""

import re
import shutil
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path
from typing import Annotated, Any, TypeVar, get_args, get_origin

from fastapi import Request
from pydantic import BeforeValidator, Field, ValidationError, WithJsonSchema
from pydantic.functional_validators import InstanceOf
from starlette.datastructures import FormData, UploadFile

from model.core.errors import InvalidInput
from model.core.strict import Strict
from model.ingest.options import TABLES, ReadOptions
from workers.catalog.versions import Name
from workers.store.home import Home
from workers.validation import explain

Form = TypeVar("Form", bound=Strict)


def _is_a_file(given: Any) -> Any:
    if not isinstance(given, UploadFile):
        raise ValueError("Send a file here, not text. With curl, put @ before its path.")
    return given


File = Annotated[
    InstanceOf[UploadFile],
    BeforeValidator(_is_a_file),
    WithJsonSchema({"type": "string", "format": "binary"}),
]


class Tables(ReadOptions):
    """A dataset's files and how to read them. For a list, repeat the field."""

    observations: File | None = None
    policies: File | None = None
    regions: File | None = None
    flows: File | None = None
    workbook: File | None = Field(default=None, description="One xlsx, with a sheet per table.")

    @property
    def options(self) -> ReadOptions:
        given = self.model_fields_set & set(ReadOptions.model_fields)
        return ReadOptions(**{name: getattr(self, name) for name in given})

    @contextmanager
    def saved(self, home: Home) -> Iterator[dict[str, Path]]:
        """The uploads as files, named like the user's so that messages can speak of them."""
        with home.files.draft() as folder:
            paths = {}
            for table in (*TABLES, "workbook"):
                if upload := getattr(self, table):
                    name = re.sub(r"[^A-Za-z0-9._-]", "_", upload.filename or "")[-80:].lstrip(".")
                    paths[table] = folder / table / (name or table)
                    paths[table].parent.mkdir()
                    with paths[table].open("wb") as file:
                        shutil.copyfileobj(upload.file, file)
            yield paths


class NamedTables(Tables):
    name: Name


class CheckedTables(Tables):
    name: Name | None = Field(default=None, description="The dataset that they are meant for.")
    append: bool = Field(default=False, description="Read them as new or revised rows of it.")


class ModelFile(Strict):
    file: File
    name: Name | None = Field(default=None, description="Default: the name that it had.")


@asynccontextmanager
async def read_form(request: Request, kind: type[Form]) -> AsyncIterator[Form]:
    if not request.headers.get("content-type", "").lower().startswith("multipart/form-data"):
        raise InvalidInput("Send the files as `multipart/form-data`.", "Content-Type")
    async with request.form(max_files=10, max_fields=500) as form:
        try:
            fields = kind.model_validate(_fields(form, kind))
        except ValidationError as error:
            raise explain(error.errors()) from error
        yield fields


def documented(kind: type[Strict]) -> dict[str, Any]:
    """The form, for a route's `openapi_extra`."""
    schema = kind.model_json_schema()
    for field in schema["properties"].values():
        # A form cannot say null, and a default that is sent would override a remembered option.
        field |= field.pop("anyOf", [{}])[0]
        field.pop("default", None)
        if field.get("type") == "object":
            for part in ("additionalProperties", "propertyNames"):
                field.pop(part, None)
            field["type"] = "string"
            field["description"] += " As pairs, or as a JSON object."
    content = {"multipart/form-data": {"schema": schema}}
    return {"requestBody": {"required": True, "content": content}}


def _fields(form: FormData, kind: type[Strict]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for name in form:
        # A browser sends the inputs that were left empty too.
        values = [
            v for v in form.getlist(name) if (v if isinstance(v, str) else v.filename or v.size)
        ]
        if name in kind.model_fields and _is_list(kind.model_fields[name].annotation):
            fields[name] = values
        elif len(values) > 1:
            raise InvalidInput(f"`{name}` was sent {len(values)} times. Send it once.", name)
        elif values:
            fields[name] = values[0]
    return fields


def _is_list(annotation: Any) -> bool:
    return any(get_origin(each) is tuple for each in (annotation, *get_args(annotation)))
