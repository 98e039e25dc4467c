"""Printing. Results go to standard output, and all else to standard error.

Names come from users' files, so nothing printed is read as markup or as a terminal's commands.
"""

import json
import re
import sys
from collections.abc import Iterable, Sequence
from typing import Any

from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
_UNWRAPPED = 10_000


def console(*, stderr: bool = False) -> Console:
    stream = sys.stderr if stderr else sys.stdout
    return Console(file=stream, width=None if stream.isatty() else _UNWRAPPED)


def plain(text: object, style: str = "") -> Text:
    visible = _CONTROLS.sub(lambda control: ascii(control[0])[1:-1], str(text))
    encoding = sys.stdout.encoding or "utf-8"
    return Text(visible.encode(encoding, "backslashreplace").decode(encoding), style)


def say(text: str = "", style: str = "") -> None:
    console().print(plain(text, style), soft_wrap=True)


def tell(text: str) -> None:
    console(stderr=True).print(plain(text), soft_wrap=True)


def say_json(value: Any) -> None:
    print(json.dumps(value, indent=2))


def section(title: str, lines: Iterable[str], most: int | None = None) -> None:
    """A heading and its first lines, or nothing if there are none."""
    if lines := list(lines):
        say()
        say(title, "bold")
        for line in lines[:most]:
            say(f"  {line}")
        if most and lines[most:]:
            say(f"  And {len(lines) - most:,} more: see --json.")


def table(headers: Sequence[str], rows: Iterable[Sequence[object]], title: str = "") -> None:
    """A header that starts with `>` is of a column of numbers."""
    columns = [
        Column(
            plain(header.removeprefix(">")),
            justify="right" if header.startswith(">") else "left",
            overflow="fold",
        )
        for header in headers
    ]
    grid = Table(*columns, box=None, pad_edge=False, header_style="dim")
    for row in rows:
        grid.add_row(*(plain("" if cell is None else cell) for cell in row))
    if title:
        say()
        say(title, "bold")
    console().print(grid)
