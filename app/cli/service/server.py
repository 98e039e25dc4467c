"""Where a command's calls go: to a server, or to the same API on the local home."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import TYPE_CHECKING

import httpx
from pydantic import BaseModel, Field

from app.cli.terminal import tell
from app.cli.views.progress import progress_bar
from model.core.imports import importing
from whatif import Client
from whatif.calls.addresses import remote

if TYPE_CHECKING:
    from workers.jobs.records import Pool


class Server(BaseModel):
    url: str | None = Field(
        default=None, description="A server to use. Default: WHATIF_URL, or else the local home."
    )
    key: str | None = Field(default=None, description="Its API key. Default: WHATIF_API_KEY.")

    @contextmanager
    def connect(self, worker: "Pool | None" = None) -> Iterator[Client]:
        """`worker` is the kind that the command is likely to need."""
        with remote(self.url, self.key) or local(worker) as http:
            yield Talking(http=http, progress=progress_bar)


class Talking(Client):
    """A client that says what it has saved or cancelled."""

    def tell(self, news: str) -> None:
        tell(news)


@contextmanager
def local(worker: "Pool | None" = None) -> Iterator[httpx.Client]:
    """The service takes a second to import. Calls to a server are spared it; a worker uses it."""
    from app.cli.service.home import settings
    from workers.brokers.launch import head_start

    quiet = settings(quiet=True)
    with head_start(quiet, worker) if worker and not quiet.redis_url else nullcontext():
        with importing():
            from app.api.local import local_client
        with local_client(quiet) as client:
            yield client
