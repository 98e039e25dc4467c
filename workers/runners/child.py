"""An embedded worker. It reads job ids from its input, and lives only as long as that is open."""

import os
import sys
import threading
from contextlib import suppress
from queue import SimpleQueue
from typing import cast

from model.core.errors import WhatifError
from workers.jobs.presence import worker_name
from workers.jobs.records import Pool
from workers.jobs.worker import GRACE_SECONDS
from workers.logs import configure_logs, log
from workers.runners.start import start_worker
from workers.settings import Settings


class _Parent:
    def __init__(self) -> None:
        self._pipe = os.dup(1)
        self.lines = os.fdopen(os.dup(0))
        # On Windows, loading a library hangs for as long as a thread waits on standard input.
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        # Whatever a library prints goes to the log, not to the parent.
        os.dup2(2, 1)

    def say(self, *words: str) -> None:
        with suppress(OSError):
            os.write(self._pipe, f"{' '.join(words)}\n".encode())

    def publish(self, job_id: str, pool: Pool) -> None:
        self.say("publish", job_id)

    def wake(self, job_id: str) -> None:
        self.say("wake", job_id)


def main(pool: Pool, serving: bool) -> None:
    settings = Settings()
    configure_logs(settings.log_level)
    parent = _Parent()
    job_ids: SimpleQueue[str] = SimpleQueue()
    stopping, busy = threading.Event(), threading.Lock()

    def watch_parent() -> None:
        for line in parent.lines:
            job_ids.put(line.strip())
        stopping.set()
        busy.acquire(timeout=GRACE_SECONDS + 1)
        os._exit(0)

    threading.Thread(target=watch_parent, daemon=True).start()
    try:
        worker = start_worker(settings, pool, parent, stopping, serving=serving)
    except WhatifError as error:
        # Where the home is at fault, the parent cannot open it either, and tells the user why.
        log.warning("worker could not start", reason=str(error))
        os._exit(1)
    while not stopping.is_set():
        parent.say("ready", worker_name())
        job_id = job_ids.get()
        with busy:
            worker.run(job_id)
    os._exit(0)


if __name__ == "__main__":
    main(cast(Pool, sys.argv[1]), serving=sys.argv[2] == "serving")
