"""Stopping a cancelled job in the middle of a long step, as Ctrl-C would.

Most work stops by itself, when it next reports progress. What does not is interrupted, but only
while it computes, and never while it stores.
"""

import _thread
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from traceback import walk_stack
from types import FrameType

from workers.jobs.lease import Lease

PATIENCE_SECONDS = 0.5
"""An interrupted worker must load its models again, so a job first gets the time to stop itself."""

# Nothing sends it. Python is only made to run its handler, on the main thread.
if sys.platform == "win32":
    _SIGNAL = signal.SIGBREAK
else:
    _SIGNAL = signal.SIGURG

_state: ContextVar[tuple[Lease | None, bool]] = ContextVar("interrupts", default=(None, False))
"""The job in hand, and whether it may be interrupted."""


class Aborted(BaseException):
    """What the step was changing in memory may be half changed."""


def listen_for_interrupts() -> None:
    signal.signal(_SIGNAL, _abort)


def interrupt_if_overdue(lease: Lease) -> None:
    """From any thread."""
    if _is_overdue(lease):
        _thread.interrupt_main(_SIGNAL)


def holding(lease: Lease | None) -> AbstractContextManager[None]:
    return _in_state(lease, False)


def interruptible() -> AbstractContextManager[None]:
    return _in_state(_state.get()[0], True)


@contextmanager
def _in_state(lease: Lease | None, allowed: bool) -> Iterator[None]:
    token = _state.set((lease, allowed))
    try:
        yield
    finally:
        _state.reset(token)


def _is_overdue(lease: Lease) -> bool:
    return lease.lost is not None and time.monotonic() - lease.lost > PATIENCE_SECONDS


def _abort(_: int, frame: FrameType | None) -> None:
    lease, allowed = _state.get()
    # A module whose import was broken off may never import again.
    importing = any("importlib._bootstrap" in f.f_code.co_filename for f, _ in walk_stack(frame))
    if lease and allowed and _is_overdue(lease) and not importing:
        raise Aborted
