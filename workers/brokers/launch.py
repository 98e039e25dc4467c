"""Starting an embedded worker. A command can do so before it has imported the service."""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from workers.settings import Settings

if TYPE_CHECKING:
    from workers.jobs.records import Pool

Child = subprocess.Popen[str]

_early: "dict[Pool, Child]" = {}


def launch(settings: Settings, pool: "Pool", *, serving: bool = False, warm: bool = False) -> Child:
    """A `serving` child takes any job in its turn, and a `warm` one rehearses on the champions."""
    if pool in _early:
        return _early.pop(pool)
    if not warm:
        settings = settings.model_copy(update={"warm_models": 0})
    # In a group of its own, a child is spared the terminal's Ctrl-C, and stops in order.
    return subprocess.Popen(
        [
            sys.executable,
            "-P",
            "-m",
            "workers.runners.child",
            pool,
            "serving" if serving else "own",
        ],
        env=os.environ | settings.environment(),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
        bufsize=1,
        process_group=0,
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
    )


@contextmanager
def head_start(settings: Settings, pool: "Pool") -> Iterator[None]:
    """Start the child that the next `launch` returns. If none is needed, it is stopped."""
    _early[pool] = launch(settings, pool)
    try:
        yield
    finally:
        if unused := _early.pop(pool, None):
            with unused:
                unused.kill()
