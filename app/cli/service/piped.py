"""The other end of the Python client's pipe to the local home. It ends when its input does."""

import os
import pickle
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from threading import Lock
from typing import Any

import httpx

from app.api.problems import problem_response
from app.cli.service.server import local
from model.core.errors import WhatifError


def main() -> None:
    replies, sending = os.fdopen(os.dup(sys.stdout.fileno()), "wb"), Lock()
    # Whatever else is printed must stay out of the pipe.
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    with ExitStack() as stack:
        try:
            service: httpx.Client | Exception = stack.enter_context(local())
        except (WhatifError, OSError) as error:
            service = WhatifError(f"The local home cannot be opened. {error}")

        def answer(number: int, method: str, url: str, headers: Any, content: bytes) -> None:
            try:
                if isinstance(service, Exception):
                    raise service
                reply = service.request(method, url, headers=headers, content=content)
                # The body has been unpacked on the way.
                parts = reply.status_code, reply.headers.get("content-type", ""), reply.content
            except Exception as error:
                problem = problem_response(error)
                parts = problem.status_code, problem.headers["content-type"], bytes(problem.body)
            with sending, suppress(BrokenPipeError):
                pickle.dump((number, parts[0], {"content-type": parts[1]}, parts[2]), replies)
                replies.flush()

        with ThreadPoolExecutor() as pool, suppress(EOFError, pickle.UnpicklingError):
            while True:
                pool.submit(answer, *pickle.load(sys.stdin.buffer))


if __name__ == "__main__":
    main()
