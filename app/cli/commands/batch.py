from app.cli.parsing.command import App
from app.cli.parsing.files import RequestFile, TableFile, check_targets, read_request
from app.cli.parsing.options import AsJson, spread
from app.cli.service.server import Server
from app.cli.terminal import say_json, tell
from app.cli.views.batches import show_rows
from model.core.errors import WhatifError
from whatif import Batch
from whatif.calls.connection import Json
from whatif.calls.saving import table_format

SHOWN = 20
PAGE = 2000

app = App()


@app.action()
@spread
def batch(
    file: RequestFile, *, as_json: AsJson = False, out: TableFile = None, server: Server
) -> None:
    """Answer many scenarios. FILE holds a list of them, or a base and a sweep.

    \b
      {"base": {"model": "demo", "start": "2021-03-15", "end": "2021-06-30", "edits":
         [{"op": "shift", "policy": "masks", "days": 0, "start": "2021-04-01"}]},
       "sweep": {"days": {"start": -14, "end": 14, "step": 7}}}

    A bad scenario does not stop the others, but makes the exit status 1. Ctrl-C cancels.
    """
    order = read_request(file)
    check_targets(out, source=file)
    if out:
        table_format(out)
    with server.connect("rollout") as client:
        job = client.batch(order) if isinstance(order, list) else client.batch(**order)
        total = job["result"]["scenarios"]
        if out:
            job.save_table(out)
        if as_json:
            say_json(job.rows())
        else:
            show_rows(job.rows(limit=SHOWN))
            if total > SHOWN:
                rest = (
                    f"{out} has all." if out else f"For all: whatif jobs results {job['id']} FILE"
                )
                tell(f"These are the first {SHOWN} of {total:,} scenarios. {rest}")
        if failed := job.failed:
            first = _first_failure(job, total)
            raise WhatifError(
                f"{failed:,} of {total:,} scenarios failed, the first at index {first['index']}: "
                f"{first['error']}"
            )


def _first_failure(job: Batch, total: int) -> Json:
    pages = (job.rows(offset=i, limit=PAGE) for i in range(0, total, PAGE))
    return next(row for page in pages for row in page if row["error"])
