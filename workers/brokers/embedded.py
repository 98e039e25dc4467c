"""The embedded mode: workers as child processes, spoken to in lines of text."""

import subprocess
import threading
import time
from collections import deque
from contextlib import suppress
from typing import IO, cast

from workers.brokers.launch import Child, launch
from workers.jobs.broker import Wake
from workers.jobs.records import QUEUES_OF, Pool, Queue
from workers.logs import log
from workers.settings import Settings

STARTING, IDLE = "starting", "idle"


class EmbeddedBroker:
    reachable = True

    def __init__(self, settings: Settings, wake: Wake, *, serving: bool) -> None:
        """Unless `serving`, a pool starts no worker and is not swept until it is given a job."""
        rollout = _Pool(settings, "rollout", settings.rollout_processes, wake, serving)
        self._pools = rollout, _Pool(settings, "train", 1, wake, serving)
        if serving:
            rollout.fill()

    def publish(self, job_id: str, queue: Queue) -> None:
        for pool in self._pools:
            if queue in pool.messages:
                pool.put(job_id, queue)

    def depths(self) -> dict[Queue, int]:
        pools = [pool for pool in self._pools if pool.in_service]
        return {queue: len(ids) for pool in pools for queue, ids in pool.messages.items()}

    def abandon(self, job_id: str) -> None:
        """A child that has hung would hold its place in the pool for ever."""
        for pool in self._pools:
            for child, doing in list(pool.children.items()):
                if doing == job_id:
                    child.kill()

    def close(self) -> None:
        children = [child for pool in self._pools for child in pool.close()]
        for child in children:
            try:
                child.wait(5)
            except subprocess.TimeoutExpired:
                child.kill()
                child.wait()


class _Pool:
    """Queues in order of urgency, and up to `size` children, each fed by a thread."""

    def __init__(self, settings: Settings, name: Pool, size: int, wake: Wake, in_service: bool):
        self.in_service = in_service
        self.messages: dict[Queue, deque[str]] = {queue: deque() for queue in QUEUES_OF[name]}
        self.children: dict[Child, str] = {}
        """With what each is doing: `STARTING`, `IDLE`, or a job's id."""
        self._settings, self._name = settings, name
        self._filling = False
        self._size = size
        self._wake = wake
        self._changed = threading.Condition()
        self._closed = False

    def put(self, job_id: str, queue: Queue) -> None:
        with self._changed:
            self.in_service = True
            self.messages[queue].append(job_id)
            self._changed.notify()
            self._grow()

    def fill(self) -> None:
        """Start every child ahead of need, one after another, and have each keep models warm."""
        with self._changed:
            self._filling = True
            self._grow()

    def close(self) -> list[Child]:
        """A child whose input ends hands its job back and exits."""
        with self._changed:
            self._closed = True
            self._changed.notify_all()
            for child, doing in self.children.items():
                if doing == STARTING:
                    child.kill()
                _close_input(child)
            return list(self.children)

    def _grow(self) -> None:
        doing = self.children.values()
        wanted = self._filling or (any(self.messages.values()) and IDLE not in doing)
        if not wanted or STARTING in doing or len(doing) == self._size or self._closed:
            return
        try:
            child = launch(self._settings, self._name, warm=self._filling)
        except OSError:
            log.exception("a worker could not be started")
            return
        self.children[child] = STARTING
        threading.Thread(target=self._feed, args=[child], daemon=True).start()

    def _feed(self, child: Child) -> None:
        message = None
        with cast(IO[str], child.stdout) as lines, suppress(OSError, ValueError):
            for line in lines:
                match line.split():
                    case ["wake", job_id]:
                        self._wake(job_id)
                    case ["publish", job_id, queue]:
                        self.put(job_id, cast(Queue, queue))
                    case ["ready"]:
                        if message := self._take(child):
                            print(message[0], file=child.stdin)
        _close_input(child)
        status = child.wait()
        if not self._closed:
            log.warning("a worker died", pid=child.pid, status=status)
            time.sleep(1)
        with self._changed:
            if self.children.pop(child) in (STARTING, IDLE):
                # Warming may have cost it its memory, and would do the same to the next.
                self._filling = False
            if message:
                # It may have died before it claimed the job, and a second message does no harm.
                self.put(*message)
            self._grow()

    def _take(self, child: Child) -> tuple[str, Queue] | None:
        with self._changed:
            self.children[child] = IDLE
            self._grow()
            self._changed.wait_for(lambda: self._closed or any(self.messages.values()))
            if self._closed or child.poll() is not None:
                self._changed.notify()
                return None
            queue = next(queue for queue, ids in self.messages.items() if ids)
            job_id = self.children[child] = self.messages[queue].popleft()
            self._grow()
            return job_id, queue


def _close_input(child: Child) -> None:
    with suppress(OSError):
        cast(IO[str], child.stdin).close()
