"""Starting a process quickly."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def importing() -> Iterator[None]:
    """Modules are never garbage, so the collector need not walk them, while they load or later."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
