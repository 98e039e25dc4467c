from typing import Annotated

import typer

from app.cli.figures import moment
from app.cli.parsing.command import App
from app.cli.service.home import open_home
from app.cli.terminal import say, table, tell
from workers.store.keys import Role, create_key, list_keys, read_keyring, revoke_key

app = App("Create and revoke API keys. Run it where the server's home and database are.")


@app.action()
def create(
    name: Annotated[str, typer.Argument(metavar="NAME", help="Who or what will use it.")],
    role: Annotated[
        Role, typer.Option(help="Analysts ask. Operators also upload, train and promote.")
    ] = "analyst",
) -> None:
    """Print a new key. From the first one on, every caller needs a key."""
    with open_home() as home:
        key, secret = create_key(home, name, role)
    say(secret)
    tell(f"That is the {key.role} key {key.name!r}. Keep it now: it cannot be shown again.")


@app.action("list")
def list_all() -> None:
    """List the keys, without their secrets."""
    with open_home() as home:
        keys = list_keys(home)
    if keys:
        table(
            ["id", "name", "role", "created", "revoked"],
            [
                [k.id, k.name, k.role, moment(k.created), k.revoked and moment(k.revoked)]
                for k in keys
            ],
        )
    else:
        say("No keys yet, so a server answers only its own machine.")


@app.action()
def revoke(key: Annotated[str, typer.Argument(metavar="KEY", help="Its name or id.")]) -> None:
    """Refuse a key from the next request on."""
    with open_home() as home:
        say(f"Revoked {revoke_key(home, key).name!r}.")
        if not read_keyring(home).active:
            tell("No key is left, so the server refuses everyone until you create one.")
