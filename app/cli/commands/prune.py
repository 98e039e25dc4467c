from datetime import timedelta
from typing import Annotated

import typer

from app.cli.parsing.command import App
from app.cli.service.home import open_home
from app.cli.terminal import say, section
from model.core.words import counted
from workers.upkeep.prune import prune as prune_home

app = App()


@app.action()
def prune(
    older_than: Annotated[
        int, typer.Option(metavar="DAYS", min=0, max=36_500, help="What is younger is kept.")
    ],
    versions: Annotated[
        bool, typer.Option("--versions", help="Remove old models and datasets too.")
    ] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only say what would go.")] = False,
) -> None:
    """Remove old answers, and old jobs with their results. It is safe beside a running server.

    Champions, each name's newest version, and whatever a remaining answer, model or unfinished
    job rests on are always kept.
    """
    with open_home(to_free_room=True) as home:
        pruned = prune_home(home, timedelta(days=older_than), versions=versions, dry_run=dry_run)
    verb = "Would remove" if dry_run else "Removed"
    say(f"{verb} {counted(pruned.answers, 'answer')} and {counted(pruned.jobs, 'job')}.")
    section(f"{verb} these models", pruned.models)
    section(f"{verb} these datasets", pruned.datasets)
