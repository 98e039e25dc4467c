"""The API as a server."""

import gc
import socket
import sys
from collections.abc import Callable
from contextlib import closing
from types import FrameType

import uvicorn
from fastapi import FastAPI

from app.api.main import create_app
from app.api.middleware.access import is_loopback
from model.core.errors import WhatifError
from workers.logs import configure_logs, log
from workers.settings import Settings
from workers.store.home import CATALOG_PATIENCE, Home
from workers.store.keys import read_keyring

GRACE_SECONDS = 15
"""For requests in hand at shutdown: half of what the compose file allows a container."""
SWITCH_SECONDS = 0.001
"""A short request waits this long for the interpreter at each step. Python's own is 5 ms."""


def serve(
    host: str = "127.0.0.1",
    port: int = 8000,
    settings: Settings | None = None,
    on_ready: Callable[[str], None] | None = None,
) -> None:
    """Serve until SIGTERM or Ctrl-C. `on_ready` is given the server's address."""
    settings = settings or Settings()
    configure_logs(settings.log_level)
    with closing(Home(settings, patience=CATALOG_PATIENCE)) as home:
        if not (is_loopback(host) or read_keyring(home).active):
            raise WhatifError(
                f"Refusing to serve on {host} without an API key. Make one with "
                "`whatif keys create`, or leave out --host."
            )
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except (OSError, OverflowError) as error:
        raise WhatifError(f"Cannot listen there: {error}. Choose another --port.") from error
    address = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
    sys.setswitchinterval(SWITCH_SECONDS)
    _Server(create_app(settings), address, on_ready).run([listener])


class _Server(uvicorn.Server):
    def __init__(self, app: FastAPI, address: str, on_ready: Callable[[str], None] | None) -> None:
        config = uvicorn.Config(
            app,
            lifespan="on",
            ws="none",
            log_config=None,
            access_log=False,
            server_header=False,
            # Longer than proxies keep theirs, or one may send on a connection as it closes.
            timeout_keep_alive=75,
            timeout_graceful_shutdown=GRACE_SECONDS,
        )
        super().__init__(config)
        self._app, self._address, self._on_ready = app, address, on_ready

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        if self.started:
            # A full collection would walk every module, and stall requests meanwhile.
            gc.freeze()
            log.info("serving", address=self._address)
            if self._on_ready:
                self._on_ready(self._address)

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        """Unlike uvicorn, end normally after a clean stop. A second signal stops at once."""
        self.force_exit, self.should_exit = self.should_exit, True

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._app.state.service.draining = True
        log.info("shutting down")
        await super().shutdown(sockets)
