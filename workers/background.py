"""Chores that a thread repeats for as long as its process runs."""

import threading
from collections.abc import Callable

from workers.errors import CATALOG_ERRORS
from workers.logs import log


def repeat(
    name: str, chore: Callable[[], None], seconds: float, stop: threading.Event
) -> threading.Thread:
    """Do it now, and again after each pause, whether or not it failed."""

    def loop() -> None:
        while True:
            attempt(name, chore)
            if stop.wait(seconds):
                return

    thread = threading.Thread(target=loop, name=name, daemon=True)
    thread.start()
    return thread


def attempt(name: str, chore: Callable[[], None]) -> None:
    try:
        chore()
    except CATALOG_ERRORS as error:
        log.warning(f"{name} failed", reason=str(error))
    except Exception:
        log.exception(f"{name} failed")
