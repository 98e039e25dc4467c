"""Tables and files as replies."""

from collections.abc import Iterator
from typing import IO, Any, get_args

import polars as pl
from fastapi import Response
from fastapi.responses import StreamingResponse

from model.reports.export import MEDIA_TYPES, Format, encode
from model.scenarios.answer import Answer

TABLE: dict[int | str, dict[str, Any]] = {
    200: {"description": "The table.", "content": {MEDIA_TYPES[f]: {} for f in get_args(Format)}}
}


def attachment(name: str) -> dict[str, str]:
    """`name` is made of ids and checked names, and so needs no escaping."""
    return {"Content-Disposition": f'attachment; filename="{name}"'}


def table_response(
    frame: pl.DataFrame, format: Format, stem: str, answer: Answer | None = None
) -> Response:
    headers = {} if format == "json" else attachment(f"{stem}.{format}")
    return Response(encode(frame, format, answer), 200, headers, MEDIA_TYPES[format])


def file_response(file: IO[bytes], name: str, media_type: str) -> Response:
    """Stream a temporary file, and close it."""

    def blocks() -> Iterator[bytes]:
        with file:
            file.seek(0)
            while block := file.read(2**20):
                yield block

    headers = attachment(name) | {"Content-Length": str(file.seek(0, 2))}
    return StreamingResponse(blocks(), 200, headers, media_type)
