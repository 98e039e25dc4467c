"""The local home, served by a process of its own over its standard input and output.

So it needs no port, and a notebook is spared the service's imports, threads and logging.
"""

import os
import pickle
import subprocess
import sys
import weakref
from concurrent.futures import Future
from contextlib import suppress
from itertools import count
from pathlib import Path
from threading import Lock, Thread
from typing import IO, Any, cast

import httpx

_STOPPED = "the local service has stopped"


class Piped(httpx.BaseTransport):
    def __init__(self, home: str | Path | None) -> None:
        # -P keeps the working folder, with any model.py or app.py, off the child's path. In a
        # group of its own, the child is spared the Ctrl-C that interrupts a call.
        child = subprocess.Popen(
            [sys.executable, "-P", "-m", "app.cli.service.piped"],
            env=os.environ | ({"WHATIF_HOME": str(home)} if home else {}),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            process_group=0,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        self._requests = cast(IO[bytes], child.stdin)
        self._numbers, self._sending = count(), Lock()
        self._waiting: dict[int, Future[Any]] = {}
        self._receiver = Thread(target=_receive, args=[child.stdout, self._waiting], daemon=True)
        self._receiver.start()
        self._stop = weakref.finalize(self, _stop, child)

    def handle_request(self, request: httpx.Request) -> httpx.Response:
        number, reply = next(self._numbers), Future[Any]()
        self._waiting[number] = reply
        call = number, request.method, str(request.url), request.headers.raw, request.read()
        try:
            with self._sending:
                self._requests.write(pickle.dumps(call))
                self._requests.flush()
        except (OSError, ValueError) as error:
            raise httpx.ConnectError(_STOPPED) from error
        status, headers, content = reply.result()
        return httpx.Response(status, headers=headers, stream=httpx.ByteStream(content))

    def close(self) -> None:
        self._stop()


def _receive(replies: IO[bytes], waiting: dict[int, Future[Any]]) -> None:
    """Replies are numbered, so that one to an interrupted call is not taken for the next."""
    with replies, suppress(EOFError, pickle.UnpicklingError):
        while True:
            number, *reply = pickle.load(replies)
            waiting.pop(number).set_result(reply)
    while waiting:
        waiting.popitem()[1].set_exception(httpx.ConnectError(_STOPPED))


def _stop(child: subprocess.Popen[bytes]) -> None:
    with suppress(OSError):
        cast(IO[bytes], child.stdin).close()
    child.wait()
