from typing import Annotated, Literal

import typer

from app.cli.commands.deleting import add_delete
from app.cli.commands.uploads import Reading, Source, add_us_covid
from app.cli.parsing.command import App
from app.cli.parsing.options import AsJson, DatasetRef, Mirror, chosen, spread
from app.cli.service.server import Server
from app.cli.terminal import say, say_json, table
from app.cli.views.datasets import extent, show_findings, show_preview
from whatif.calls.connection import Json
from whatif.calls.uploads import form_of

Name = Annotated[str, typer.Argument(metavar="NAME", help="The dataset's name.")]

app = App("Check, store and append to datasets.")


@app.action()
@spread
def check(
    source: Source = None,
    *,
    append: Annotated[
        str | None, typer.Option(metavar="NAME", help="Read the files as new rows of this dataset.")
    ] = None,
    reading: Reading,
    as_json: AsJson = False,
    server: Server,
) -> None:
    """Read the files and print what is in them, or all that is wrong. Nothing is stored."""
    given = chosen(reading) | ({"name": append, "append": True} if append else {})
    with server.connect() as client:
        _show("Read, not stored", client.check_data(source, **given), as_json)


@app.action()
@spread
def preview(
    source: Source = None, *, reading: Reading, as_json: AsJson = False, server: Server
) -> None:
    """Show the files' sheets and first rows, and the options that would likely read them."""
    form = form_of(source, chosen(reading))
    with server.connect() as client:
        (say_json if as_json else show_preview)(client.call("POST", "/v1/datasets/preview", **form))


@app.action()
@spread
def add(
    name: Name, source: Source = None, *, reading: Reading, as_json: AsJson = False, server: Server
) -> None:
    """Store the files as the next version of NAME."""
    with server.connect() as client:
        _show_stored(client.add_data(name, source, **chosen(reading)), as_json)


@app.action()
@spread
def append(
    name: Name, source: Source = None, *, reading: Reading, as_json: AsJson = False, server: Server
) -> None:
    """Add new or revised rows to NAME, as its next version.

    What the columns mean is remembered. To empty a remembered list, give it as ''.
    """
    with server.connect() as client:
        _show_stored(client.append_data(name, source, **chosen(reading)), as_json)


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
    with server.connect() as client:
        _show_stored(add_us_covid(client, mirror), as_json)


@app.action("list")
@spread
def list_versions(*, as_json: AsJson = False, server: Server) -> None:
    """List every version of every dataset."""
    with server.connect() as client:
        versions = client.datasets()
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
    with server.connect() as client:
        contents = client.dataset(dataset)
    _show(contents["dataset"], contents, as_json)


def _show_stored(version: Json, as_json: bool) -> None:
    stored = "Nothing new, so it stays" if version["unchanged"] else "Stored"
    _show(f"{stored} {version['dataset']}", version, as_json)


def _show(headline: str, found: Json, as_json: bool) -> None:
    if as_json:
        say_json(found)
    else:
        show_findings(headline, found)


add_delete(app, "datasets")
