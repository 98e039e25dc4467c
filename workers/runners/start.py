"""Making a worker ready: its sign of life first, since loading torch takes seconds."""

import os
import threading

from workers.jobs.broker import Outbox
from workers.jobs.heartbeat import worker_name
from workers.jobs.records import Pool
from workers.jobs.worker import Worker
from workers.logs import log
from workers.runners.imports import importing
from workers.settings import Settings

TRAINER_NICENESS = 10
"""Low enough that answers on the same machine do not wait for a training."""

_ENVIRONMENT = {
    # Tensors are small, so threads gain little, and on a busy machine they stall on each other.
    "OMP_NUM_THREADS": "1",
    # At thousands of regions, faulting in small pages takes half of an answer's time.
    "THP_MEM_ALLOC_ENABLE": "1",
}
"""Read by torch when it is imported."""


def start_worker(
    settings: Settings, pool: Pool, outbox: Outbox, stopping: threading.Event
) -> Worker:
    worker = Worker(settings, pool, outbox, stopping)
    for name, value in _ENVIRONMENT.items():
        os.environ.setdefault(name, value)
    with importing():
        from workers.tasks.registry import TASKS
        from workers.tasks.warming import keep_warm
    worker.tasks = TASKS
    if pool == "train":
        # On Linux the worker's threads, which are running already, keep their priority.
        os.nice(TRAINER_NICENESS)
    elif settings.warm_models:
        keep_warm(worker)
    log.info("worker ready", queue=pool, worker=worker_name())
    return worker
