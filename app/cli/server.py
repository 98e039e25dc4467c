"""Where a command's calls go: to a server, or to the same API on the local home."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import TYPE_CHECKING

import httpx
from pydantic import BaseModel, Field

from app.cli.api import Api
from model.core.errors import InvalidInput
from workers.runners.imports import importing

if TYPE_CHECKING:
    from workers.jobs.records import Pool

_TIMEOUT = httpx.Timeout(600, connect=10)
_NO_PROXY = dict.fromkeys(["all://localhost", "all://127.0.0.1", "all://[::1]"])


class Server(BaseModel):
    url: str | None = Field(
        default=None, description="A server to use. Default: WHATIF_URL, or else the local home."
    )
    key: str | None = Field(default=None, description="Its API key. Default: WHATIF_API_KEY.")

    @contextmanager
    def connect(self, worker: "Pool | None" = None) -> Iterator[Api]:
        """`worker` is the kind that the command is likely to need."""
        if self.url == "":
            raise InvalidInput("`url` is empty. Leave it out to use the local home.")
        url = self.url or os.environ.get("WHATIF_URL")
        if self.key and not url:
            raise InvalidInput("A key is for a server. Give `url` too.")
        key = self.key or os.environ.get("WHATIF_API_KEY", "")
        with _remote(url.strip(), key.strip()) if url else local(worker) as client:
            yield Api(client)


@contextmanager
def local(worker: "Pool | None" = None) -> Iterator[httpx.Client]:
    """The service takes a second to import. Calls to a server are spared it; a worker uses it."""
    from app.cli.home import settings
    from workers.brokers.launch import head_start

    quiet = settings(quiet=True)
    with head_start(quiet, worker) if worker and not quiet.redis_url else nullcontext():
        with importing():
            from app.api.local import local_client
        with local_client(quiet) as client:
            yield client


def _remote(url: str, key: str) -> httpx.Client:
    try:
        address = httpx.URL(url)
    except httpx.InvalidURL:
        address = httpx.URL()
    if address.scheme not in ("http", "https") or not address.host or address.userinfo:
        raise InvalidInput("`url` must look like http://127.0.0.1:8000.")
    if not (key.isascii() and key.isprintable()):
        raise InvalidInput("The API key has characters that no key has. Copy it again.")
    return httpx.Client(
        # An address copied from the dashboard carries the scenario that was open.
        base_url=address.copy_with(query=None, fragment=None),
        headers={"Authorization": f"Bearer {key}"} if key else {},
        timeout=_TIMEOUT,
        mounts=_NO_PROXY,
    )
