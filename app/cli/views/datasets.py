"""What was found in a dataset."""

import re
import shlex

from app.cli.terminal import say, section, table
from model.core.words import counted
from model.ingest.common.note import listing
from whatif.calls.connection import Json

_WIDEST = 10
"""Columns that a terminal can show side by side."""


def show_findings(headline: str, found: Json) -> None:
    say(f"{headline}: {extent(found)}, {found['first']} to {found['last']}.", "bold")
    kinds = {column: f" ({kind})" for column, kind in found["kinds"].items()}
    say(f"  Columns:  {', '.join(column + kinds.get(column, '') for column in found['columns'])}")
    say(f"  Policies: {', '.join(found['policies']) or 'none'}")
    if groups := list(found.get("groups", ())):
        say(f"  Groups:   {listing(groups, shown=12)}")
    say(f"  Digest:   {found['digest']}")
    section("Notes", (note["message"] for note in found["notes"]))


def show_preview(seen: Json) -> None:
    for sheet in seen["sheets"]:
        source = sheet["file"] + (f", sheet {sheet['sheet']!r}" if sheet["sheet"] else "")
        # A space keeps a header from being taken for the mark of a column of numbers.
        headers = [
            f" {header}" + (f" ({role})" if role and role != header else "")
            for header, role in zip(sheet["headers"], sheet["roles"], strict=True)
        ]
        table(
            headers[:_WIDEST],
            (row[:_WIDEST] for row in sheet["rows"]),
            f"{source}: {sheet['table'] or 'not read'}",
        )
    section("Likely options", (_typed(*option) for option in seen["options"].items()))
    flags = (re.sub(r"`(\w+)`", lambda name: _flag(name[1]), p["detail"]) for p in seen["problems"])
    section("Still to put right", flags)
    if seen["findings"]:
        say()
        show_findings("Read so", seen["findings"])


def _flag(option: str) -> str:
    return f"--{option.replace('_', '-')}"


def _typed(option: str, value: Json) -> str:
    """As it would be typed in a shell."""
    if isinstance(value, dict):
        value = [f"{left}={right}" for left, right in value.items()]
    if isinstance(value, list):
        value = ",".join(f'"{item}"' if "," in item else item for item in value)
    return f"{_flag(option)} {shlex.quote(str(value))}"


def extent(found: Json) -> str:
    systems = f" in {counted(found['system_count'], 'system')}" if found["system_count"] else ""
    return f"{counted(found['region_count'], 'region')}{systems}, by {found['step']}"
