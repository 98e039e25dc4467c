"""Making a worker ready: its sign of life first, since loading torch takes seconds."""

import os
import threading

from model.core.imports import importing
from workers.background import repeat
from workers.jobs.broker import Outbox
from workers.jobs.interrupts import listen_for_interrupts
from workers.jobs.presence import worker_name
from workers.jobs.records import Pool
from workers.jobs.worker import Worker
from workers.logs import log
from workers.settings import Settings
from workers.store.datasets import forget_datasets
from workers.upkeep.deletion import after_each_deletion
from workers.upkeep.removal import remove_leftovers

TRAINER_NICENESS = 10
"""Low enough that answers on the same machine do not wait for a training."""

_ENVIRONMENT = {
    # Tensors are small, so threads gain little, and on a busy machine they stall on each other.
    "OMP_NUM_THREADS": "1",
    # At thousands of regions, faulting in small pages takes half of an answer's time.
    "THP_MEM_ALLOC_ENABLE": "1",
}
"""Read by torch when it is imported."""

FORGETTING_SECONDS = 1
"""Deleted data can no longer be asked for, so there is no haste."""


def start_worker(
    settings: Settings, pool: Pool, outbox: Outbox, stopping: threading.Event, *, serving: bool
) -> Worker:
    worker = Worker(settings, pool, outbox, stopping, serving)
    for name, value in _ENVIRONMENT.items():
        os.environ.setdefault(name, value)
    with importing():
        from workers.tasks.device import describe_device
        from workers.tasks.registry import TASKS
        from workers.tasks.residents import forget_models
        from workers.tasks.warming import keep_warm
    device, warning = describe_device(settings.require_gpu)
    worker.tasks, worker.forget = TASKS, forget_models
    listen_for_interrupts()
    if pool == "train":
        # On Linux the worker's threads, which are running already, keep their priority.
        if hasattr(os, "nice"):
            os.nice(TRAINER_NICENESS)
    elif settings.warm_models:
        keep_warm(worker)

    def forget() -> None:
        with worker.busy:
            worker.forget()
            forget_datasets()
            # A job that the deletion cancelled may have written a last file.
            remove_leftovers(worker.home)

    repeat("forgetting", after_each_deletion(worker.home, forget), FORGETTING_SECONDS, stopping)
    worker.heartbeat.announce(device, warning)
    if warning:
        log.warning(warning)
    log.info("worker ready", queue=pool, worker=worker_name(), device=device)
    return worker
