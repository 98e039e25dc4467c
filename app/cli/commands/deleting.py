"""The `delete` commands of datasets and of models."""

import sys
from typing import Annotated, Literal

import typer

from app.cli.parsing.command import App
from app.cli.parsing.options import spread
from app.cli.service.server import Server
from app.cli.terminal import say
from model.core.errors import WhatifError
from model.core.words import counted
from whatif.calls.connection import Json, segment


def add_delete(app: App, kind: Literal["datasets", "models"]) -> None:
    @app.action()
    @spread
    def delete(
        ref: Annotated[
            str, typer.Argument(metavar="NAME", help="NAME@N for one version, or NAME for all.")
        ],
        yes: Annotated[bool, typer.Option("--yes", help="Do not ask before deleting.")] = False,
        dry_run: Annotated[bool, typer.Option("--dry-run", help="Only say what would go.")] = False,
        *,
        server: Server,
    ) -> None:
        """Delete for good, with all that rests on it. It first shows what that is."""
        path = f"/v1/{kind}/{segment(ref)}"
        with server.connect() as api:
            _show(api.call("DELETE", path, params={"dry_run": True}))
            if dry_run:
                return
            if not (yes or (sys.stdin.isatty() and typer.confirm("Delete them?", err=True))):
                raise WhatifError("Nothing was deleted. To delete without being asked, add --yes.")
            api.call("DELETE", path, params={"cascade": True})
        say("Deleted.")


def _show(deletion: Json) -> None:
    say("This would remove, for good:")
    for kind in "dataset", "model":
        if refs := deletion[f"{kind}s"]:
            say(f"  {counted(len(refs), kind)}: {', '.join(refs)}")
    say(f"  {counted(deletion['answers'], 'answer')}")
    unfinished = deletion["unfinished_jobs"]
    say(
        f"  {counted(deletion['jobs'], 'job')}"
        + (f", {unfinished:,} unfinished" if unfinished else "")
    )
    for note in deletion["notes"]:
        say(note)
