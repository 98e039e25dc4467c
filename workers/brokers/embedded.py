"""The embedded mode: workers as child processes, spoken to in lines of text."""

import subprocess
import threading
import time
from collections import deque
from contextlib import suppress
from typing import IO, Literal, cast

from workers.brokers.launch import Child, launch
from workers.jobs.broker import MAX_MESSAGES, Wake
from workers.jobs.records import Pool
from workers.logs import log
from workers.settings import Settings

State = Literal["starting", "idle", "busy"]


class EmbeddedBroker:
    reachable = True

    def __init__(self, settings: Settings, wake: Wake, *, serving: bool) -> None:
        """Unless `serving`, a pool starts no worker and is not swept until it is given a job."""
        sizes: dict[Pool, int] = {"rollout": settings.rollout_processes, "train": 1}
        self._pools = {name: _Pool(settings, name, sizes[name], wake, serving) for name in sizes}
        self._with_spare = settings.rollout_processes + serving
        if serving:
            self._pools["rollout"].fill()

    def publish(self, job_id: str, pool: Pool) -> None:
        self._pools[pool].put(job_id)

    def depths(self) -> dict[Pool, int]:
        return {name: len(pool.messages) for name, pool in self._pools.items() if pool.in_service}

    def abandon(self, worker: str) -> None:
        """A child that has hung would hold its place in the pool for ever."""
        for pool in self._pools.values():
            if child := pool.named.get(worker):
                child.kill()

    def keep_spare(self) -> None:
        self._pools["rollout"].resize(self._with_spare)

    def close(self) -> None:
        children = [child for pool in self._pools.values() for child in pool.close()]
        for child in children:
            try:
                child.wait(5)
            except subprocess.TimeoutExpired:
                child.kill()
                child.wait()


class _Pool:
    """Messages, and up to `size` children, each fed by a thread."""

    def __init__(self, settings: Settings, name: Pool, size: int, wake: Wake, serving: bool):
        self.in_service = self._serving = serving
        self.messages: deque[str] = deque(maxlen=MAX_MESSAGES)
        self.children: dict[Child, State] = {}
        self.named: dict[str, Child] = {}
        """By the names that they give. On Windows a launcher has another process id than Python."""
        self._settings, self._name = settings, name
        self._filling = False
        self._size = size
        self._wake = wake
        self._changed = threading.Condition()
        self._closed = False

    def put(self, job_id: str) -> None:
        with self._changed:
            self.in_service = True
            self.messages.append(job_id)
            self._changed.notify()
            self._grow()

    def fill(self) -> None:
        """Start every child ahead of need, one after another, and have each keep models warm."""
        with self._changed:
            self._filling = True
            self._grow()

    def resize(self, size: int) -> None:
        with self._changed:
            self._size = size
            self._grow()

    def close(self) -> list[Child]:
        """A child whose input ends hands its job back and exits."""
        with self._changed:
            self._closed = True
            self._changed.notify_all()
            for child, doing in self.children.items():
                if doing == "starting":
                    child.kill()
                _close_input(child)
            return list(self.children)

    def _grow(self) -> None:
        doing = self.children.values()
        wanted = self._filling or (self.messages and "idle" not in doing)
        if not wanted or "starting" in doing or len(doing) == self._size or self._closed:
            return
        try:
            child = launch(self._settings, self._name, serving=self._serving, warm=self._filling)
        except OSError:
            log.exception("a worker could not be started")
            return
        self.children[child] = "starting"
        threading.Thread(target=self._feed, args=[child], daemon=True).start()

    def _feed(self, child: Child) -> None:
        name, message = "", None
        with cast(IO[str], child.stdout) as lines, suppress(OSError, ValueError):
            for line in lines:
                match line.split():
                    case ["wake", job_id]:
                        self._wake(job_id)
                    case ["publish", job_id]:
                        self.put(job_id)
                    case ["ready", name]:
                        self.named[name] = child
                        if message := self._take(child):
                            print(message, file=child.stdin)
        _close_input(child)
        status = child.wait()
        if not self._closed:
            log.warning("a worker died", pid=child.pid, status=status)
            time.sleep(1)
        with self._changed:
            self.named.pop(name, None)
            if self.children.pop(child) != "busy":
                # Warming may have cost it its memory, and would do the same to the next.
                self._filling = False
            if message:
                # It may have died before it claimed the job, and a second message does no harm.
                self.put(message)
            self._grow()

    def _take(self, child: Child) -> str | None:
        with self._changed:
            self.children[child] = "idle"
            self._grow()
            self._changed.wait_for(lambda: self._closed or self.messages)
            if self._closed or child.poll() is not None:
                self._changed.notify()
                return None
            job_id, self.children[child] = self.messages.popleft(), "busy"
            self._grow()
            return job_id


def _close_input(child: Child) -> None:
    with suppress(OSError):
        cast(IO[str], child.stdin).close()
