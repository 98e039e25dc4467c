"""Files of public repositories, each pinned by its commit. So a cached one never goes stale."""

import os
import subprocess
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from uuid import uuid4

import httpx

from model.core.errors import WhatifError

GITHUB_FILES, GITHUB_GIT = "https://raw.githubusercontent.com", "https://github.com"
WAITS = (1.0, 4.0, 15.0)
"""Seconds before each further attempt, where the server names none."""
LONGEST_WAIT = 300
"""Seconds. Asked to wait longer, it stops and says when to come back."""
_MANY = 10
"""Files from which git's handful of requests is fewer than one for each."""
_GIT_SECONDS = 600


@dataclass(frozen=True)
class Source:
    repository: str
    commit: str
    credit: str

    @property
    def pinned(self) -> str:
        return f"{self.repository}/{self.commit}"


@dataclass
class Downloader:
    client: httpx.Client
    cache: Path
    git_url: str | None = None
    _resume: float = 0
    """When the server will take requests again. Every thread waits for it."""

    def get(self, source: Source, path: str, *, optional: bool = False) -> Path | None:
        """The cached file, or None if that commit has none, which for an optional one is kept."""
        cached = self.cache / source.pinned / path
        if not self._is_known(source, path):
            reply = self._request(f"{source.pinned}/{path}")
            if reply.is_success:
                _keep(cached, reply.content)
            elif optional:
                _keep(_absent(cached), b"")
        return cached if cached.is_file() else None

    def get_together(self, source: Source, paths: Sequence[str]) -> None:
        """Fill the cache in one transfer by git. Where that fails, `get` asks for each file."""
        wanted = [path for path in paths if not self._is_known(source, path)]
        if not self.git_url or len(wanted) < _MANY:
            return
        with TemporaryDirectory() as folder, suppress(OSError, subprocess.SubprocessError):
            _check_out(f"{self.git_url}/{source.repository}", source.commit, wanted, folder)
            for path in wanted:
                file, cached = Path(folder, path), self.cache / source.pinned / path
                _keep(*((cached, file.read_bytes()) if file.is_file() else (_absent(cached), b"")))

    def _is_known(self, source: Source, path: str) -> bool:
        cached = self.cache / source.pinned / path
        return cached.is_file() or _absent(cached).is_file()

    def _request(self, path: str) -> httpx.Response:
        for wait in (*WAITS, None):
            while (pause := self._resume - time.monotonic()) > 0:
                self._refuse_long(pause)
                time.sleep(pause)
            asked = None
            try:
                reply = self.client.get(path)
                if reply.is_success or reply.status_code == httpx.codes.NOT_FOUND:
                    return reply
                cause, asked = f"the server answered {reply.status_code}", _retry_after(reply)
            except httpx.HTTPError as error:
                cause = str(error) or type(error).__name__
            if wait is not None:
                pause = wait if asked is None else asked
                self._resume = max(self._resume, time.monotonic() + pause)
        raise WhatifError(
            f"Could not download {path} from {self.client.base_url}: {cause}. Try again, which "
            "carries on from here, or give a local mirror."
        )

    def _refuse_long(self, seconds: float) -> None:
        if seconds > LONGEST_WAIT:
            raise WhatifError(
                f"{self.client.base_url} asks for a pause of {seconds / 60:,.0f} minutes. Try "
                "again then, which carries on from here, or give a local mirror."
            )


def _retry_after(reply: httpx.Response) -> float | None:
    """The header holds seconds, or a time."""
    given = reply.headers.get("Retry-After", "")
    with suppress(ValueError, TypeError):
        if given.isdigit():
            return float(given)
        return (parsedate_to_datetime(given) - datetime.now(UTC)).total_seconds()
    return None


def _check_out(url: str, commit: str, paths: Sequence[str], folder: str) -> None:
    """Only those files' contents are fetched, of a repository that may hold gigabytes."""
    # Git's own variables, as in a hook, would point it at another repository.
    environment = {
        k: v
        for k, v in os.environ.items()
        if not k.startswith(("GIT_DIR", "GIT_WORK", "GIT_INDEX"))
    }
    for command in (
        ["init"],
        ["remote", "add", "origin", url],
        ["sparse-checkout", "set", "--no-cone", "--stdin"],
        ["fetch", "--depth=1", "--filter=blob:none", "origin", commit],
        ["-c", "core.autocrlf=false", "checkout", commit],
    ):
        subprocess.run(
            ["git", "-C", folder, *command],
            input="".join(f"/{path}\n" for path in paths).encode(),
            env=environment | {"GIT_TERMINAL_PROMPT": "0"},
            capture_output=True,
            check=True,
            timeout=_GIT_SECONDS,
        )


def _absent(cached: Path) -> Path:
    return cached.with_name(f"{cached.name}.absent")


def _keep(cached: Path, content: bytes) -> None:
    cached.parent.mkdir(parents=True, exist_ok=True)
    partial = cached.with_name(f".{uuid4().hex}")
    partial.write_bytes(content)
    partial.replace(cached)


@dataclass(frozen=True)
class Mirror:
    """A folder that holds the files as `owner/repo/path`."""

    folder: Path

    def get(self, source: Source, path: str, *, optional: bool = False) -> Path | None:
        file = self.folder / source.repository / path
        return file if file.is_file() else None

    def get_together(self, source: Source, paths: Sequence[str]) -> None:
        """They are all here."""
