"""Every error as an RFC 9457 problem."""

from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from model.core.errors import InvalidInput, WhatifError
from workers.errors import CATALOG_ERRORS, Code, Failure
from workers.logs import log
from workers.validation import explain

MEDIA_TYPE = "application/problem+json"

STATUS: dict[Code, int] = {
    "bad_request": 400,
    "unauthenticated": 401,
    "forbidden": 403,
    "not_found": 404,
    "conflict": 409,
    "too_large": 413,
    "invalid_input": 422,
    "non_finite": 422,
    "queue_full": 429,
    "corrupt_file": 500,
    "crashed": 500,
    "internal": 500,
    "out_of_memory": 500,
    "unavailable": 503,
    "disk_full": 507,
}


class Problem(Failure):
    type: str = "about:blank"
    title: str
    status: int


class Refusal(HTTPException):
    """Raised where a failure is already known, as with a failed job."""

    def __init__(self, failure: Failure) -> None:
        super().__init__(STATUS[failure.code])
        self.failure = failure


def refusal(code: Code, detail: str) -> Refusal:
    return Refusal(Failure(code=code, detail=detail))


def problem_response(error: Exception) -> Response:
    failure, status, headers = _describe(error)
    if status >= 500:
        trace = error if failure.code == "internal" else None
        log.error("request failed", code=failure.code, reason=str(error), exc_info=trace)
    if status == 401:
        headers["WWW-Authenticate"] = "Bearer"
    if status in (429, 503):
        headers["Retry-After"] = "2"
    problem = Problem(**failure.model_dump(), title=HTTPStatus(status).phrase, status=status)
    return Response(problem.model_dump_json(), status, headers, MEDIA_TYPE)


def handle_problems(app: FastAPI) -> None:
    async def handle(_: Request, error: Exception) -> Response:
        return problem_response(error)

    for kind in (
        WhatifError,
        HTTPException,
        RequestValidationError,
        ClientDisconnect,
        OSError,
        *CATALOG_ERRORS,
    ):
        app.add_exception_handler(kind, handle)


def _describe(error: Exception) -> tuple[Failure, int, dict[str, str]]:
    if isinstance(error, Refusal):
        failure = error.failure
    elif isinstance(error, HTTPException):
        missing = error.status_code in (404, 405)
        detail = "No such call. See /docs for the calls that exist." if missing else error.detail
        failure = Failure(code="not_found" if missing else "bad_request", detail=detail)
        return failure, error.status_code, dict(error.headers or {})
    elif isinstance(error, ClientDisconnect):
        failure = Failure(code="bad_request", detail="The request was broken off.")
    elif isinstance(error, RequestValidationError):
        failure = Failure.of(_explain(error.errors()[0], error))
    else:
        failure = Failure.of(error)
    return failure, STATUS[failure.code], {}


def _explain(first: Mapping[str, Any], error: RequestValidationError) -> InvalidInput:
    if first["type"] == "json_invalid":
        reason, position = first["ctx"]["error"], first["loc"][-1]
        return InvalidInput(f"The body is not valid JSON. {reason} at character {position}.")
    if isinstance(first.get("input"), bytes):
        return InvalidInput("Send JSON, with `Content-Type: application/json`.", "Content-Type")
    return explain([{**each, "loc": each["loc"][1:]} for each in error.errors()[:20]])
