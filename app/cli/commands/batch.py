from app.cli.api import Api, Json
from app.cli.command import App
from app.cli.files import RequestFile, TableFile, check_targets, read_request, table_format
from app.cli.options import AsJson, spread
from app.cli.server import Server
from app.cli.terminal import say_json, tell
from app.cli.views.batches import show_rows
from model.core.errors import WhatifError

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
    format = out and table_format(out)
    with server.connect("rollout") as api:
        job = api.work("/v1/batches", {"scenarios": order} if isinstance(order, list) else order)
        results, total = f"/v1/batches/{job['id']}/results", job["result"]["scenarios"]
        if out:
            api.download(results, out, format=format)
        if as_json:
            say_json(api.get(results, format="json"))
        else:
            show_rows(api.get(results, format="json", limit=SHOWN))
            if total > SHOWN:
                rest = (
                    f"{out} has all." if out else f"For all: whatif jobs results {job['id']} FILE"
                )
                tell(f"These are the first {SHOWN} of {total:,} scenarios. {rest}")
        if failed := job["result"]["failed"]:
            first = _first_failure(api, results, total)
            raise WhatifError(
                f"{failed:,} of {total:,} scenarios failed, the first at index {first['index']}: "
                f"{first['error']}"
            )


def _first_failure(api: Api, results: str, total: int) -> Json:
    pages = (api.get(results, format="json", offset=i, limit=PAGE) for i in range(0, total, PAGE))
    return next(row for page in pages for row in page if row["error"])
