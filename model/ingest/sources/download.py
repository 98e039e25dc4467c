"""Files of public repositories, each pinned by its commit."""

import time
from dataclasses import dataclass
from pathlib import Path
from uuid import uuid4

import httpx

from model.core.errors import WhatifError

GITHUB = "https://raw.githubusercontent.com"
WAITS = (0.2, 1.0, 4.0)
"""Seconds before each further attempt."""


@dataclass(frozen=True)
class Source:
    repository: str
    pinned: str
    """`owner/repo/commit`, and the folder there if the files are taken from a copy."""
    credit: str


@dataclass(frozen=True)
class Downloader:
    client: httpx.Client
    cache: Path

    def get(self, source: Source, path: str) -> Path | None:
        """The cached file, or None if that commit has none. A commit never changes, nor does it."""
        cached = self.cache / source.pinned / path
        if cached.is_file():
            return cached
        reply = self._request(f"{source.pinned}/{path}")
        if reply.status_code == httpx.codes.NOT_FOUND:
            return None
        cached.parent.mkdir(parents=True, exist_ok=True)
        partial = cached.with_name(f".{uuid4().hex}")
        partial.write_bytes(reply.content)
        return partial.replace(cached)

    def _request(self, path: str) -> httpx.Response:
        for wait in (0.0, *WAITS):
            time.sleep(wait)
            try:
                reply = self.client.get(path)
                if reply.status_code != httpx.codes.NOT_FOUND:
                    reply.raise_for_status()
                return reply
            except httpx.HTTPStatusError:
                cause = f"the server answered {reply.status_code}"
            except httpx.HTTPError as error:
                cause = str(error) or type(error).__name__
        raise WhatifError(
            f"Could not download {path} from {self.client.base_url}: {cause}. Try again, which "
            "carries on from here, or give a local mirror."
        )
