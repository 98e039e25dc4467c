"""What can go wrong in the service, and a form of any error that can be stored and sent."""

import errno
import math
import reprlib
from typing import Literal

from pydantic import BaseModel, Field
from sqlalchemy.exc import InterfaceError, OperationalError
from sqlalchemy.exc import TimeoutError as PoolTimeout

from model.core.errors import CorruptFile, InvalidInput, NonFinite, TooLarge, WhatifError

CATALOG_ERRORS = (OperationalError, InterfaceError, PoolTimeout)
"""The catalog cannot be reached or written to just now."""


class NotFound(InvalidInput):
    """No dataset, model, job, answer or key goes by that name."""


class Conflict(WhatifError):
    """The request makes no sense in the present state."""


class QueueFull(WhatifError):
    """More work is waiting than the stated limit."""


class OutOfMemory(WhatifError):
    """A job needs more memory than its worker has."""


Code = Literal[
    "invalid_input",
    "too_large",
    "not_found",
    "conflict",
    "queue_full",
    "non_finite",
    "corrupt_file",
    "out_of_memory",
    "disk_full",
    "unavailable",
    "crashed",
    "bad_request",
    "unauthenticated",
    "forbidden",
    "internal",
]

_CODES: dict[type[WhatifError], Code] = {
    NotFound: "not_found",
    TooLarge: "too_large",
    Conflict: "conflict",
    QueueFull: "queue_full",
    NonFinite: "non_finite",
    CorruptFile: "corrupt_file",
    OutOfMemory: "out_of_memory",
}
_MAX_DETAIL = 2000


class Failure(BaseModel):
    code: Code
    detail: str = Field(description="The cause and, where there is one, the fix.")
    field: str | None = None
    value: str | int | float | bool | None = None

    @classmethod
    def of(cls, error: BaseException) -> "Failure":
        """Describe an error. Only messages that were written for users are passed on."""
        if isinstance(error, WhatifError):
            codes = (code for kind, code in _CODES.items() if isinstance(error, kind))
            field = getattr(error, "field", None)
            return cls(
                code=next(codes, "invalid_input"),
                detail=_printable(str(error)),
                field=field and _printable(field),
                value=_brief(getattr(error, "value", None)),
            )
        if _is_disk_full(error):
            return cls(code="disk_full", detail="The server's disk is full. Free space, and retry.")
        if isinstance(error, CATALOG_ERRORS):
            return cls(code="unavailable", detail="The catalog is not answering. Retry shortly.")
        return cls(code="internal", detail="An unexpected error. The server's log has the cause.")

    @property
    def passing(self) -> bool:
        """Whether the same work may well succeed later."""
        return self.code in ("disk_full", "unavailable")


def _is_disk_full(error: BaseException | None) -> bool:
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        return True
    # Polars and the database drivers pass the system's error on only as text.
    text = str(getattr(error, "orig", error))
    return "No space left on device" in text or "disk is full" in text


def _printable(text: str) -> str:
    return text[:_MAX_DETAIL].encode(errors="replace").decode()


def _brief(value: object) -> str | int | float | bool | None:
    if value is None or (isinstance(value, int) and abs(value) < 2**53):
        return value
    if isinstance(value, float) and math.isfinite(value):
        return value
    return _printable(reprlib.repr(value) if isinstance(value, list | dict) else str(value))[:200]
