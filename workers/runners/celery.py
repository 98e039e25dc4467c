"""A Celery worker: one process that runs one job at a time. Start more of them for more."""

import threading
from typing import Any

from celery import signals
from celery.worker.consumer import Consumer
from celery.worker.state import maybe_shutdown

from model.core.errors import WhatifError
from workers.brokers.redis import TASK, RedisOutbox
from workers.jobs.presence import worker_name
from workers.jobs.records import Pool
from workers.logs import configure_logs, log
from workers.runners.start import start_worker
from workers.settings import Settings


class _PromptConsumer(Consumer):  # type: ignore[misc]
    def ensure_connected(self, connection: Any) -> Any:
        """Try every second. Celery's own pauses grow to 30 s, which work would wait out."""
        return connection.ensure_connection(
            lambda error, _: log.warning("waiting for Redis", reason=str(error)),
            interval_start=1,
            interval_step=0,
            interval_max=1,
            callback=maybe_shutdown,
        )


def run_worker(settings: Settings, queue: Pool) -> None:
    """Work until SIGTERM or Ctrl-C, on which a long job is handed back to its queue."""
    if not settings.redis_url:
        raise WhatifError(
            "A worker needs WHATIF_REDIS_URL. Without it, `whatif serve` runs its own workers."
        )
    configure_logs(settings.log_level)
    outbox, stopping = RedisOutbox(settings.redis_url), threading.Event()
    worker = start_worker(settings, queue, outbox, stopping, serving=True)

    def run(job_id: str) -> None:
        worker.run(job_id)

    outbox.celery.task(run, name=TASK, shared=False)
    # A receiver of this signal stops Celery from replacing the logging set-up.
    signals.setup_logging.connect(lambda **_: None, weak=False)
    signals.worker_shutting_down.connect(lambda **_: stopping.set(), weak=False)
    # The solo pool, since forking hangs after a threaded torch call and breaks CUDA.
    outbox.celery.Worker(
        hostname=f"{queue}@{worker_name()}",
        queues=[queue],
        pool_cls="solo",
        concurrency=1,
        consumer_cls=_PromptConsumer,
        quiet=True,
        redirect_stdouts=False,
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=True,
    ).start()
    # Python aborts if it exits while another thread is inside torch.
    worker.busy.acquire()
