"""Where a command's calls go: to a server, or to the same API on the local home."""

import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

import httpx
from pydantic import BaseModel, Field

from app.cli.api import Api
from model.errors import InvalidInput

_TIMEOUT = httpx.Timeout(600, connect=10)
_NO_PROXY = dict.fromkeys(["all://localhost", "all://127.0.0.1", "all://[::1]"])


class Server(BaseModel):
    url: str | None = Field(
        default=None, description="A server to use. Default: WHATIF_URL, or else the local home."
    )
    key: str | None = Field(default=None, description="Its API key. Default: WHATIF_API_KEY.")

    @contextmanager
    def connect(self) -> Iterator[Api]:
        if self.url == "":
            raise InvalidInput("`url` is empty. Leave it out to use the local home.")
        url = self.url or os.environ.get("WHATIF_URL")
        if self.key and not url:
            raise InvalidInput("A key is for a server. Give `url` too.")
        key = self.key or os.environ.get("WHATIF_API_KEY", "")
        with _remote(url.strip(), key.strip()) if url else local() as client:
            yield Api(client)


def local() -> AbstractContextManager[httpx.Client]:
    # The service takes a second to import, which calls to a server need not pay.
    from app.api.local import local_client
    from app.cli.home import settings

    return local_client(settings(quiet=True))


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
