from pathlib import Path
from typing import Annotated

import typer

from app.cli.commands.deleting import add_delete
from app.cli.figures import moment
from app.cli.parsing.command import App
from app.cli.parsing.files import check_targets
from app.cli.parsing.options import AsJson, spread
from app.cli.service.server import Server
from app.cli.terminal import say, say_json, table
from app.cli.views.cards import show_card
from model.core.errors import InvalidInput
from whatif.calls.connection import Json

Ref = Annotated[str, typer.Argument(metavar="MODEL", help="NAME for the champion, or NAME@N.")]

app = App("Read model cards; promote, export and import models.")


@app.action("list")
@spread
def list_versions(*, as_json: AsJson = False, server: Server) -> None:
    """List every version of every model."""
    with server.connect() as client:
        cards = client.models()
    if as_json:
        say_json(cards)
    elif cards:
        table(["model", "", "method", "dataset", "fitted until", "created"], map(_row, cards))
    else:
        say("No models yet. Train one with `whatif train DATASET`.")


@app.action()
@spread
def card(model: Ref, *, as_json: AsJson = False, server: Server) -> None:
    """Print a model's effects, evidence, backtests and placebo checks."""
    with server.connect() as client:
        (say_json if as_json else show_card)(client.model(model))


@app.action()
@spread
def promote(version: Annotated[str, typer.Argument(metavar="NAME@N")], *, server: Server) -> None:
    """Make a version the champion, whether newer or older."""
    if "@" not in version:
        raise InvalidInput(f"Name a version, such as {version}@2. `whatif models list` has them.")
    with server.connect() as client:
        _show_champion(client.promote(version))


@app.action()
@spread
def rollback(name: Annotated[str, typer.Argument(metavar="NAME")], *, server: Server) -> None:
    """Make the version just below the champion the champion."""
    if "@" in name:
        raise InvalidInput(f"To go back to one version, use `whatif models promote {name}`.")
    with server.connect() as client:
        champion = client.model(name)
        older = [c for c in client.models(name) if c["version"] < champion["version"]]
        if not older:
            raise InvalidInput(f"{champion['model']} is the champion, and no version is older.")
        _show_champion(client.promote(older[-1]["model"]))


@app.action()
@spread
def export(
    model: Ref, file: Annotated[Path, typer.Argument(metavar="FILE.zip")], *, server: Server
) -> None:
    """Save a model as one file, with the data that it was trained on."""
    check_targets(file)
    with server.connect() as client:
        client.model(model).export(file)


@app.action("import")
@spread
def import_file(
    file: Annotated[Path, typer.Argument(metavar="FILE.zip")],
    *,
    name: Annotated[
        str | None, typer.Option("--name", metavar="NAME", help="Default: the name that it had.")
    ] = None,
    server: Server,
) -> None:
    """Store an exported model as the next version of its name."""
    with server.connect() as client:
        stored = client.import_model(file, name)
    say(f"Imported {stored['model']}, trained on {stored['dataset']}.")
    if not stored["champion"]:
        say(f"To make it the champion: whatif models promote {stored['model']}")


def _show_champion(card: Json) -> None:
    say(f"{card['model']} is the champion.")


def _row(card: Json) -> list[str]:
    options = card["options"]
    return [
        card["model"],
        "champion" if card["champion"] else "",
        options["method"] + (", quick" if options["effort"] == "quick" else ""),
        card["dataset"],
        card["until"],
        moment(card["created"]),
    ]


add_delete(app, "models")
