from contextlib import closing
from typing import Annotated

import typer

from app.cli.parsing.command import App
from app.cli.service.home import settings
from model.core.errors import WhatifError
from workers.jobs.presence import runs_here
from workers.jobs.records import Pool
from workers.store.home import Home

app = App()


@app.action()
def worker(
    queue: Annotated[Pool, typer.Option(help="rollout answers questions and batches.")],
    check: Annotated[
        bool, typer.Option("--check", help="Only exit with 0 if one is alive on this host.")
    ] = False,
) -> None:
    """Run a Celery worker on WHATIF_REDIS_URL. It uses the GPU when there is one."""
    if check:
        with closing(Home(settings())) as home:
            if not runs_here(home, queue):
                raise WhatifError(f"No {queue} worker is alive on this host.")
        return
    # A health check runs every few seconds, and should not pay for importing Celery.
    from workers.runners.celery import run_worker

    run_worker(settings(), queue)
