"""The parts of the OpenAPI document that routes share."""

from typing import Any

from fastapi import Body, FastAPI

from app.api.middleware.access import GUARDED
from app.api.problems import MEDIA_TYPE, Problem
from workers.jobs.records import Job

DESCRIPTION = """
What would have happened, or will, under another policy calendar. Store a dataset, train a model
on it, then ask scenarios. Intervals are 90%, dates are ISO, and every `end` is inclusive.

The examples run as they are on the server that `whatif demo` starts.
"""

ACCEPTED: dict[int | str, dict[str, Any]] = {
    202: {"model": Job, "description": "A job. Follow it at `Location`."}
}


def _header(name: str, description: str) -> dict[str, Any]:
    return {"name": name, "in": "header", "description": description, "schema": {"type": "string"}}


_PREFER = _header("Prefer", "`wait=N` waits up to N seconds for the job; `respond-async`, none.")
_KEY = _header("Idempotency-Key", "A repeat with the same key and body gets the first job.")
WAITS = {"parameters": [_PREFER]}
STARTS_A_JOB = {"parameters": [_PREFER, _KEY]}


def examples(**bodies: dict[str, Any]) -> Any:
    """A body parameter with examples, each keyed by its summary."""
    return Body(
        openapi_examples={
            key: {"summary": key.replace("_", " ").capitalize(), "value": body}
            for key, body in bodies.items()
        }
    )


def complete_openapi(app: FastAPI) -> None:
    """Add what the middleware does, which FastAPI cannot see: keys, and errors as problems."""
    generate = app.openapi

    def openapi() -> dict[str, Any]:
        document = generate()
        components = document["components"]
        components["securitySchemes"] = {"key": {"type": "http", "scheme": "bearer"}}
        for unused in "HTTPValidationError", "ValidationError":
            components["schemas"].pop(unused, None)
        components["schemas"]["Problem"] = Problem.model_json_schema()
        content = {MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/Problem"}}}
        for path, operations in document["paths"].items():
            for operation in operations.values():
                operation["responses"].pop("422", None)
                operation["responses"]["default"] = {"description": "An error.", "content": content}
                if path.startswith(GUARDED):
                    operation["security"] = [{"key": []}, {}]
        return document

    app.openapi = openapi  # type: ignore[method-assign]
