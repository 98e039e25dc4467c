from pathlib import Path
from typing import Annotated, Literal

import typer

from app.cli.api import Json, segment
from app.cli.command import App
from app.cli.commands.deleting import add_delete
from app.cli.options import AsJson, DatasetRef, Mirror, spread
from app.cli.server import Server
from app.cli.terminal import say, say_json, table
from app.cli.uploads import add_us_covid, upload
from app.cli.views.datasets import extent, show_findings
from model.core.errors import InvalidInput
from model.ingest.options import ReadOptions
from model.ingest.reading.naming import files_in

Name = Annotated[str, typer.Argument(metavar="NAME", help="The dataset's name.")]
Folder = Annotated[
    Path,
    typer.Argument(
        metavar="FOLDER",
        help="Holds observations, policies, regions and flows; or is one xlsx workbook.",
    ),
]

app = App("Check, store and append to datasets.")


@app.action()
@spread
def check(folder: Folder, *, options: ReadOptions, as_json: AsJson = False, server: Server) -> None:
    """Read the files and print what is in them. Nothing is stored."""
    files = files_in(folder)
    with server.connect() as api:
        _show("Read, not stored", upload(api, "/v1/datasets/check", files, options), as_json)


@app.action()
@spread
def add(
    name: Name, folder: Folder, *, options: ReadOptions, as_json: AsJson = False, server: Server
) -> None:
    """Store the files as the next version of NAME."""
    files = files_in(folder)
    with server.connect() as api:
        _show_stored(upload(api, "/v1/datasets", files, options, name=name), as_json)


@app.action()
@spread
def append(
    name: Name, folder: Folder, *, options: ReadOptions, as_json: AsJson = False, server: Server
) -> None:
    """Add new or revised rows to NAME, as its next version.

    What the columns mean is remembered. To empty a remembered list, give it as ''.
    """
    if "@" in name:
        raise InvalidInput(f"Rows are added to the newest version. Leave the @ out of {name!r}.")
    files = files_in(folder)
    with server.connect() as api:
        _show_stored(upload(api, f"/v1/datasets/{segment(name)}/versions", files, options), as_json)


@app.action()
@spread
def fetch(
    source: Annotated[Literal["us-covid"], typer.Argument(metavar="SOURCE")],
    *,
    mirror: Mirror = None,
    as_json: AsJson = False,
    server: Server,
) -> None:
    """Build the US COVID-19 dataset from its public sources."""
    with server.connect() as api:
        _show_stored(add_us_covid(api, mirror), as_json)


@app.action("list")
@spread
def list_versions(*, as_json: AsJson = False, server: Server) -> None:
    """List every version of every dataset."""
    with server.connect() as api:
        versions = api.get("/v1/datasets")
    if as_json:
        say_json(versions)
    elif versions:
        table(
            ["dataset", "first", "last", ">policies", "extent"],
            [
                [v["dataset"], v["first"], v["last"], len(v["policies"]), extent(v)]
                for v in versions
            ],
        )
    else:
        say("No datasets yet. Store one with `whatif data add NAME FOLDER`.")


@app.action()
@spread
def show(dataset: DatasetRef, *, as_json: AsJson = False, server: Server) -> None:
    """Print a version's columns, policies and notes.

    --json adds its regions and its calendar.
    """
    with server.connect() as api:
        contents = api.get(f"/v1/datasets/{segment(dataset)}")
    _show(contents["dataset"], contents, as_json)


def _show_stored(version: Json, as_json: bool) -> None:
    _show(f"Stored {version['dataset']}", version, as_json)


def _show(headline: str, found: Json, as_json: bool) -> None:
    if as_json:
        say_json(found)
    else:
        show_findings(headline, found)


add_delete(app, "datasets")
