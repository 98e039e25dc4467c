"""What was found in a dataset."""

from app.cli.api import Json
from app.cli.terminal import say, section
from model.ingest.note import counted


def show_findings(headline: str, found: Json) -> None:
    say(f"{headline}: {extent(found)}, {found['first']} to {found['last']}.", "bold")
    say(f"  Columns:  {', '.join(found['columns'])}")
    say(f"  Policies: {', '.join(found['policies']) or 'none'}")
    say(f"  Digest:   {found['digest']}")
    section("Notes", (note["message"] for note in found["notes"]))


def extent(found: Json) -> str:
    systems = f" in {counted(found['system_count'], 'system')}" if found["system_count"] else ""
    return f"{counted(found['region_count'], 'region')}{systems}, by {found['step']}"
