from pathlib import Path
from typing import Annotated

import typer
from pydantic import BaseModel, Field

from app.cli.figures import moment
from app.cli.parsing.command import App
from app.cli.parsing.files import check_targets
from app.cli.parsing.options import AsJson, chosen, spread
from app.cli.service.server import Server
from app.cli.terminal import say, say_json, table, tell
from model.core.errors import InvalidInput
from model.core.words import counted
from whatif.calls.connection import segment
from whatif.calls.saving import table_format

Id = Annotated[str, typer.Argument(metavar="ID")]

app = App("List, follow and cancel jobs.")


class Filter(BaseModel):
    kind: tuple[str, ...] = Field((), description="Such as training, batch or scenario.")
    status: tuple[str, ...] = Field((), description="Such as queued, running or failed.")
    subject: str | None = Field(None, description="A model or a dataset, or NAME@N.")
    owner: tuple[str, ...] = Field((), description="The keys that submitted them, by name or id.")
    mine: bool = Field(False, description="Your own key's.")


class Listing(Filter):
    limit: int = 20


class Cancellation(Filter):
    everyone: bool = Field(False, description="Those of all keys.")


@app.action("list")
@spread
def list_jobs(*, wanted: Listing, as_json: AsJson = False, server: Server) -> None:
    """List jobs, newest first."""
    with server.connect() as api:
        jobs = api.get("/v1/jobs", **wanted.model_dump(exclude_none=True))
    if as_json:
        say_json(jobs)
    elif jobs:
        table(
            ["id", "kind", "subject", "owner", "status", "created"],
            [
                [
                    job["id"],
                    job["kind"],
                    job["subject"],
                    job["owner_name"],
                    job["status"] + (f" {job['progress']:.0%}" if 0 < job["progress"] < 1 else ""),
                    moment(job["created"]),
                ]
                for job in jobs
            ],
        )
    else:
        say("No such jobs." if chosen(wanted) else "No jobs yet.")


@app.action()
@spread
def wait(job_id: Id, *, server: Server) -> None:
    """Follow a job to its end, and print its result or its error.

    Ctrl-C leaves it running.
    """
    with server.connect() as api:
        say_json(api.follow(api.get(f"/v1/jobs/{segment(job_id)}"), own=False)["result"])


@app.action()
@spread
def cancel(
    job_id: Annotated[str | None, typer.Argument(metavar="[ID]")] = None,
    *,
    wanted: Cancellation,
    server: Server,
) -> None:
    """Cancel one job, or all that match. A batch keeps the results that it has.

    Only your own jobs match, unless you give --owner or --everyone.
    """
    if bool(job_id) == bool(chosen(wanted)):
        raise InvalidInput("Give either a job's id, or options such as --mine or --kind.")
    if wanted.mine and (wanted.owner or wanted.everyone):
        raise InvalidInput("Give `mine` without `owner` and `everyone`.")
    with server.connect() as api:
        if job_id:
            api.call("DELETE", f"/v1/jobs/{segment(job_id)}")
            say(f"Cancelled job {job_id}.")
        else:
            reply = api.call("POST", "/v1/jobs/cancel", json=wanted.model_dump(exclude={"mine"}))
            say(f"Cancelled {counted(reply['cancelled'], 'job')}.")


@app.action()
@spread
def results(
    job_id: Id,
    file: Annotated[Path, typer.Argument(metavar="FILE", help="Its ending gives the format.")],
    *,
    server: Server,
) -> None:
    """Save a batch's results, or those that it has so far."""
    check_targets(file)
    with server.connect() as api:
        job = api.get(f"/v1/jobs/{segment(job_id)}")
        api.download(f"/v1/batches/{job['id']}/results", file, format=table_format(file))
    if job["status"] != "succeeded":
        tell(f"These results are partial: the batch is {job['status']} at {job['progress']:.0%}.")
