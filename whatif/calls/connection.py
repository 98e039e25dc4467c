"""Calls to the HTTP API, and waiting for the jobs that they start."""

import json
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import date
from pathlib import Path
from typing import Any
from urllib.parse import quote

import httpx

from whatif.calls.progress import Progress
from whatif.calls.saving import save
from whatif.errors import WhatifError

Json = Any

RESTART_SECONDS = 60
"""How long a caller that follows a job waits for a server that has gone away."""

_UNSHARED = ("training", "evaluation", "batch")
"""Other jobs may be answering somebody else's identical question too."""


def segment(name: str) -> str:
    """A name as one part of a path."""
    if "/" in name or not name.strip(".") or not name.isprintable():
        raise WhatifError(f"Nothing is named {name!r}.", "not_found")
    return quote(name, safe="@")


class Connection:
    """Any call of the API, for what `Client` has no method of its own."""

    def __init__(self, http: httpx.Client, progress: Progress) -> None:
        self._client, self._progress = http, progress

    def close(self) -> None:
        """On the local home, this stops its workers."""
        self._client.close()

    def tell(self, news: str) -> None:
        """Called when a file has been saved or a job cancelled."""

    def call(self, method: str, path: str, **request: Any) -> Json:
        with self._reply(method, path, **request) as reply:
            return self._json(reply)

    def get(self, path: str, **query: Any) -> Json:
        return self.call("GET", path, params=query)

    def result(self, path: str, question: Json) -> Json:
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
            with self._progress(job["kind"].capitalize()) as advance:
                while job["status"] in ("queued", "running"):
                    advance(job["progress"], _state(job))
                    job = self._poll(job["id"])
        except KeyboardInterrupt:
            if own and job["kind"] in _UNSHARED:
                with suppress(WhatifError):
                    self.call("DELETE", f"/v1/jobs/{job['id']}")
                    self.tell(f"Cancelled job {job['id']}.")
            raise
        if job["status"] == "cancelled":
            raise WhatifError(f"Job {job['id']} was cancelled.", "cancelled")
        if job["error"]:
            raise _error(job["error"])
        return job

    def download(self, path: str, target: Path, **query: Any) -> None:
        with self._file(path, query) as reply:
            save(target, reply.iter_bytes())
        self.tell(f"Saved {target}.")

    def content(self, path: str, **query: Any) -> bytes:
        with self._file(path, query) as reply:
            return reply.read()

    @contextmanager
    def _file(self, path: str, query: Json) -> Iterator[httpx.Response]:
        """A file that has first to be made is asked for again once its job is done."""
        while True:
            with self._reply("GET", path, params=query) as reply:
                if reply.status_code == 200:
                    yield reply
                    return
                job = self._json(reply)
            self.follow(job)

    def _poll(self, job_id: str) -> Json:
        deadline = time.monotonic() + RESTART_SECONDS
        while True:
            try:
                return self.call("GET", f"/v1/jobs/{job_id}", headers={"Prefer": "wait=0.5"})
            except WhatifError as error:
                if error.code != "unavailable":
                    raise
                if time.monotonic() > deadline:
                    fix = f"The job is kept: follow it with `whatif jobs wait {job_id}`."
                    raise WhatifError(f"{error} {fix}", error.code) from error
                time.sleep(1)

    @contextmanager
    def _post(self, path: str, body: Json, prefer: str) -> Iterator[httpx.Response]:
        # httpx would refuse NaN itself, where the service says in which field it stands.
        headers = {"Content-Type": "application/json", "Prefer": prefer}
        with self._reply(
            "POST", path, content=json.dumps(body, default=_plain), headers=headers
        ) as reply:
            yield reply

    @contextmanager
    def _reply(self, method: str, path: str, **request: Any) -> Iterator[httpx.Response]:
        try:
            with self._client.stream(method, path, **request) as reply:
                if not reply.is_success:
                    raise self._complaint(reply)
                yield reply
        except httpx.RequestError as error:
            cause = (str(error) or type(error).__name__).rstrip(".")
            raise WhatifError(
                f"No answer from {self._client.base_url}: {cause}.", "unavailable"
            ) from error

    def _json(self, reply: httpx.Response) -> Json:
        if not reply.headers.get("content-type", "").startswith("application/json"):
            raise self._complaint(reply)
        return json.loads(reply.read())

    def _complaint(self, reply: httpx.Response) -> WhatifError:
        if reply.headers.get("content-type") != "application/problem+json":
            status = f"{reply.status_code} {reply.reason_phrase}"
            return WhatifError(
                f"{self._client.base_url} answered {status}, not as whatif would. Check `url`.",
                "unavailable" if reply.status_code in (502, 503, 504) else "bad_request",
            )
        if reply.status_code == 401 and "authorization" not in self._client.headers:
            message = "This server needs an API key. Set WHATIF_API_KEY, or give `key`."
            return WhatifError(message, "unauthenticated")
        return _error(json.loads(reply.read()))


def _error(failure: Json) -> WhatifError:
    return WhatifError(failure["detail"], failure["code"], failure.get("field"))


def _plain(value: Any) -> Any:
    """What JSON lacks: dates and time stamps, and the numbers and lists of arrays and frames."""
    if isinstance(value, date):
        return value.isoformat()[:10]
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, Iterable):
        return dict(value) if isinstance(value, Mapping) else list(value)
    raise WhatifError(
        f"A request cannot hold {value!r:.80}. Give text, a number, a date or a list."
    )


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
