"""Calls to the HTTP API, and waiting for the jobs that they start."""

import json
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any
from urllib.parse import quote

import httpx

from app.cli.files import save
from app.cli.progress import progress_bar
from app.cli.terminal import tell
from model.core.errors import InvalidInput, WhatifError

Json = Any

RESTART_SECONDS = 60
"""How long a command that follows a job waits for a server that has gone away."""

_UNSHARED = ("training", "evaluation", "batch")
"""Other jobs may be answering somebody else's identical question too."""


class Unavailable(WhatifError):
    """The server does not answer just now."""


def segment(name: str) -> str:
    """A name as one part of a path."""
    if "/" in name or not name.strip(".") or not name.isprintable():
        raise InvalidInput(f"Nothing is named {name!r}.")
    return quote(name, safe="@")


class Api:
    def __init__(self, client: httpx.Client) -> None:
        self._client = client

    def call(self, method: str, path: str, **request: Any) -> Json:
        with self._reply(method, path, **request) as reply:
            return self._json(reply)

    def get(self, path: str, **query: Any) -> Json:
        return self.call("GET", path, params=query)

    def ask(self, path: str, question: Json) -> Json:
        """The answer, however long it takes."""
        with self._post(path, question, "wait=1") as reply:
            body = self._json(reply)
        return self.follow(body)["result"] if reply.status_code == 202 else body

    def work(self, path: str, order: Json) -> Json:
        """Start a job, and return it when it has succeeded."""
        with self._post(path, order, "respond-async") as reply:
            job = self._json(reply)
        return self.follow(job)

    def follow(self, job: Json, *, own: bool = True) -> Json:
        """Show a job's progress until it succeeds. Ctrl-C cancels one's `own`."""
        try:
            with progress_bar(job["kind"].capitalize()) as advance:
                while job["status"] in ("queued", "running"):
                    advance(job["progress"], _state(job))
                    job = self._poll(job["id"])
        except KeyboardInterrupt:
            if own and job["kind"] in _UNSHARED:
                with suppress(WhatifError):
                    self.call("DELETE", f"/v1/jobs/{job['id']}")
                    tell(f"Cancelled job {job['id']}.")
            raise
        if job["status"] == "cancelled":
            raise WhatifError(f"Job {job['id']} was cancelled.")
        if job["error"]:
            raise WhatifError(job["error"]["detail"])
        return job

    def download(self, path: str, target: Path, **query: Any) -> None:
        while True:
            with self._reply("GET", path, params=query) as reply:
                if reply.status_code == 200:
                    save(target, reply.iter_bytes())
                    tell(f"Saved {target}.")
                    return
                job = self._json(reply)
            self.follow(job)

    def _poll(self, job_id: str) -> Json:
        deadline = time.monotonic() + RESTART_SECONDS
        while True:
            try:
                return self.call("GET", f"/v1/jobs/{job_id}", headers={"Prefer": "wait=0.5"})
            except Unavailable as error:
                if time.monotonic() > deadline:
                    fix = f"The job is kept: follow it with `whatif jobs wait {job_id}`."
                    raise WhatifError(f"{error} {fix}") from error
                time.sleep(1)

    @contextmanager
    def _post(self, path: str, body: Json, prefer: str) -> Iterator[httpx.Response]:
        # httpx would refuse NaN itself, where the service says in which field it stands.
        headers = {"Content-Type": "application/json", "Prefer": prefer}
        with self._reply("POST", path, content=json.dumps(body), headers=headers) as reply:
            yield reply

    @contextmanager
    def _reply(self, method: str, path: str, **request: Any) -> Iterator[httpx.Response]:
        try:
            with self._client.stream(method, path, **request) as reply:
                if not reply.is_success:
                    kind = Unavailable if reply.status_code in (502, 503, 504) else WhatifError
                    raise kind(self._complaint(reply))
                yield reply
        except httpx.RequestError as error:
            cause = (str(error) or type(error).__name__).rstrip(".")
            raise Unavailable(f"No answer from {self._client.base_url}: {cause}.") from error

    def _json(self, reply: httpx.Response) -> Json:
        if not reply.headers.get("content-type", "").startswith("application/json"):
            raise WhatifError(self._complaint(reply))
        return json.loads(reply.read())

    def _complaint(self, reply: httpx.Response) -> str:
        if reply.headers.get("content-type") != "application/problem+json":
            status = f"{reply.status_code} {reply.reason_phrase}"
            return f"{self._client.base_url} answered {status}, not as whatif would. Check `url`."
        if reply.status_code == 401 and "authorization" not in self._client.headers:
            return "This server needs an API key. Set WHATIF_API_KEY, or give `key`."
        return str(json.loads(reply.read())["detail"])


def _state(job: Json) -> str:
    if job["status"] == "queued":
        return "waiting for a worker"
    # The stage comes last, since a narrow terminal cuts the line short.
    parts = []
    if job["losses"]:
        losses = job["losses"][-1]
        parts.append(f"loss {losses['loss']:.3g}")
        if losses["validation_loss"] is not None:
            parts.append(f"validation {losses['validation_loss']:.3g}")
    if job["seconds_left"] and job["progress"] >= 0.05:
        parts.append(f"{job['seconds_left']:,.0f} s left")
    return ", ".join(filter(None, [*parts, job["stage"]]))
